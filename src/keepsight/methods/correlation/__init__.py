"""Coupled space-time correlation filters."""

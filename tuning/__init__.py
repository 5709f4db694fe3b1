"""Fits the tuned numbers, and measures what each setting is worth. docs/tuning.md says how."""

"""Knowing when the target is gone, and finding it again, whichever method follows it."""

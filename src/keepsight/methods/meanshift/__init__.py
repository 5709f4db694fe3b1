"""Multi-template mean shift, scored by a regression."""

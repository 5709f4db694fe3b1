"""A user's work: marks, tracks, calibration and the stored tracks."""

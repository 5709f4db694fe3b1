"""Annotation files, in and out."""

from keepsight.formats.motion import motion_of
from keepsight.formats.reading import read_marks
from keepsight.formats.saving import FORMATS, STANDARD_OUTPUT, check_output, save

__all__ = ["FORMATS", "STANDARD_OUTPUT", "check_output", "motion_of", "read_marks", "save"]

"""Follow anything through a video, know when it is gone, and find it again."""

from keepsight.box import Box
from keepsight.sighting import Sighting

__all__ = ["Box", "Sighting"]

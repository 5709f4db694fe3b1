"""What was known of the target at one moment."""

from typing import Any, NamedTuple

from keepsight.core.box import Pose
from keepsight.longterm.gallery import Gallery
from keepsight.methods.protocol import Method


class Snapshot(NamedTuple):
    """Nothing in it ever changes, so going back to it undoes all that was learnt since."""

    method: Method[Any]
    gallery: Gallery
    pose: Pose

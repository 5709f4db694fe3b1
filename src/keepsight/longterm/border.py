"""Leaving the picture by an edge, and coming back by one."""

from keepsight.core.box import Pose


def depth(pose: Pose, frame_size: tuple[int, int]) -> float:
    """How far in a box is: 0 with its centre on the nearest edge, and 1 when it just touches it."""
    (width, height), box = frame_size, pose.box
    return 2 * min(
        min(pose.x, width - pose.x) / box.width, min(pose.y, height - pose.y) / box.height
    )


def clamped(pose: Pose, frame_size: tuple[int, int]) -> Pose:
    """The nearest pose whose centre is in the frame."""
    width, height = map(float, frame_size)
    return pose.at(min(max(pose.x, 0.0), width), min(max(pose.y, 0.0), height))

"""The extended Kalman filter that carries a lost target onward (section 3), on a constant turn.

The state is position, velocity and rate of turn, in pixels, radians and frames. Nothing asks for
it while the target is in sight, so the filter is run over the latest sightings when one fails.
"""

import math
from collections.abc import Sequence

import numpy as np

from keepsight.core.box import Pose
from keepsight.methods.meanshift.parts import Doubles

# Standard deviations. Lengths are in target sides.
MEASUREMENT = 0.03
ACCELERATION = 0.004
TURNING = 0.005
FIRST_SPEED = 0.3
FIRST_TURN = 0.05


def advance(state: Doubles) -> tuple[Doubles, Doubles]:
    """The state one frame later, and its Jacobian. The velocity turns, then the target moves."""
    x, y, across, down, turn = state.tolist()
    cos, sin = math.cos(turn), math.sin(turn)
    across, down = across * cos - down * sin, across * sin + down * cos
    jacobian = [
        [1, 0, cos, -sin, -down],
        [0, 1, sin, cos, across],
        [0, 0, cos, -sin, -down],
        [0, 0, sin, cos, across],
        [0, 0, 0, 0, 1],
    ]
    return np.array([x + across, y + down, across, down, turn]), np.array(jacobian)


def estimate(path: Sequence[Pose | None]) -> Doubles:
    """The state at the end of a path, which has a pose for each frame, or None where it failed.

    At least one frame must have a pose.
    """
    start, first = next((index, pose) for index, pose in enumerate(path) if pose)
    error, push, speed = (first.side * each for each in (MEASUREMENT, ACCELERATION, FIRST_SPEED))
    state = np.array([first.x, first.y, 0, 0, 0])
    covariance = np.diag([error, error, speed, speed, FIRST_TURN]) ** 2
    disturbance = np.diag([0, 0, push, push, TURNING]) ** 2
    noise = np.eye(2) * error**2
    for pose in path[start + 1 :]:
        state, jacobian = advance(state)
        covariance = jacobian @ covariance @ jacobian.T + disturbance
        if pose:
            gain = np.linalg.solve(covariance[:2, :2] + noise, covariance[:2]).T
            state += gain @ (pose[:2] - state[:2])
            covariance -= gain @ covariance[:2]
    return state

"""The one motion model: an extended Kalman filter on a constant turn.

It is the filter that carries a lost target onward in section 3 of the mean-shift paper. The state
is position, velocity and rate of turn, in pixels, radians and frames.
"""

import cmath
import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from keepsight.core.box import Pose
from keepsight.kernels.compiler import kernel
from keepsight.longterm.parameters import LongTermParameters

Doubles = NDArray[np.float64]

X, Y, ACROSS, DOWN, TURN, SIZE = range(6)
FIRST_SPEED, FIRST_TURN = 0.3, 0.05  # standard deviations, in target sides and radians
JUMP = 1.5  # target sides from the prediction; the path before says nothing of the motion after


class Motion(NamedTuple):
    """`pose` is where the target was last seen."""

    pose: Pose
    state: Doubles
    covariance: Doubles
    parameters: LongTermParameters

    @classmethod
    def starting(cls, pose: Pose, parameters: LongTermParameters) -> Self:
        error, speed = pose.side * parameters.position_noise, pose.side * FIRST_SPEED
        covariance = np.diag([error, error, speed, speed, FIRST_TURN]) ** 2
        return cls(pose, np.array([pose.x, pose.y, 0, 0, 0]), covariance, parameters)

    def guess(self, elapsed: float) -> Pose:
        """Where to look next. Much of a frame's motion is jitter, which a gap averages out."""
        momentum, (x, y, *_) = self.parameters.momentum, self.pose
        carried = momentum * elapsed if elapsed <= 1 else elapsed - (1 - momentum)
        across, down = self.state[ACROSS : DOWN + 1].tolist()
        return self.pose.at(x + across * carried, y + down * carried)

    def carried(self, absence: float) -> Pose:
        """Where a target that has not been seen since would be by now. It stops in the end."""
        time = min(absence, self.parameters.longest_coast)
        across, down, turn = self.state[ACROSS:].tolist()
        chord = time * np.sinc(turn * time / math.tau).item()
        way = complex(across, down) * chord * cmath.exp(0.5j * turn * (time + 1))
        return self.pose.at(self.pose.x + way.real, self.pose.y + way.imag)

    def updated(self, pose: Pose, elapsed: float) -> "Motion":
        """After the target was seen at a pose."""
        state, covariance, parameters = self.state.copy(), self.covariance.copy(), self.parameters
        push = pose.side * parameters.acceleration_noise
        predict(state, covariance, float(elapsed), push, parameters.turning_noise)
        if math.hypot(pose.x - state[X], pose.y - state[Y]) > JUMP * pose.side:
            return Motion.starting(pose, parameters)
        correct(state, covariance, pose.x, pose.y, pose.side * parameters.position_noise)
        return Motion(pose, state, covariance, parameters)


@kernel
def predict(state: Doubles, covariance: Doubles, time: float, push: float, turning: float) -> None:
    """Move the state on, in place. The velocity turns, then the target moves."""
    cos, sin = math.cos(state[TURN] * time), math.sin(state[TURN] * time)
    across = state[ACROSS] * cos - state[DOWN] * sin
    down = state[ACROSS] * sin + state[DOWN] * cos
    state[ACROSS], state[DOWN] = across, down
    state[X], state[Y] = state[X] + across * time, state[Y] + down * time
    for _ in range(2):  # the Jacobian from the left, and then, transposed, from the right
        for column in range(SIZE):
            u, v, w = covariance[ACROSS, column], covariance[DOWN, column], covariance[TURN, column]
            covariance[ACROSS, column] = u * cos - v * sin - w * down * time
            covariance[DOWN, column] = u * sin + v * cos + w * across * time
            covariance[X, column] += covariance[ACROSS, column] * time
            covariance[Y, column] += covariance[DOWN, column] * time
        for row in range(SIZE):
            for column in range(row):
                upper, lower = covariance[column, row], covariance[row, column]
                covariance[column, row], covariance[row, column] = lower, upper
    covariance[ACROSS, ACROSS] += push**2 * time
    covariance[DOWN, DOWN] += push**2 * time
    covariance[TURN, TURN] += turning**2 * time


@kernel
def correct(state: Doubles, covariance: Doubles, x: float, y: float, error: float) -> None:
    """Take in a measured position, in place, one axis after the other."""
    for axis, measured in ((X, x), (Y, y)):
        shared = covariance[axis].copy()
        weight, surprise = 1 / (shared[axis] + error**2), measured - state[axis]
        for row in range(SIZE):
            state[row] += shared[row] * weight * surprise
            for column in range(SIZE):
                covariance[row, column] -= shared[row] * shared[column] * weight

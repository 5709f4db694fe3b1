"""The correlation method, as one flow: place, size, angle, fine alignment, outline.

After "Object Tracking Algorithm Based on Multi-Time-Space Perception and Instance-Specific
Proposals". docs/methods.md maps its equations to modules, and lists where we depart from it.
"""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.core.ramp import ramp
from keepsight.methods.correlation.anchor import Anchor
from keepsight.methods.correlation.axis import Axis, AxisFilter
from keepsight.methods.correlation.colour_vote import ColourVote, Shape
from keepsight.methods.correlation.fourier import centred
from keepsight.methods.correlation.peak import summit, summits
from keepsight.methods.correlation.position import POINTS, STEP, PositionFilter
from keepsight.methods.correlation.settings import Correlation
from keepsight.methods.protocol import Match

NEAR_CELLS = 8.6  # across the target, in the filters that follow it
WIDE_CELLS = 5.0  # in the coarser ones that scan for it
SIZE, SIZE_CELLS = Axis(0.04, 0.04, 0.0, samples=13), 9.0
TURN, TURN_CELLS = Axis(0.0, 0.0, 0.1, samples=9), 8.0
USUAL_MOVE = 13.0  # cells from the guess, at which a response counts for 0.6 of itself

FAINTEST_PEAK = 0.005  # anything less is rounding in a blank picture
CLEAR_PEAK = 16.0  # times the response's RMS
CLARITY_SHARE = 0.5  # of a match's strength; the rest is its peak against the usual one

HOPELESS, FIRM = 0.15, 0.7  # peaks, against the usual one
STEADY = 0.2  # steps a frame
SIZE_GAIN = 0.5  # much of each measured change is noise
UPRIGHT_PULL = 0.17
SPINNING = 0.14  # mean steps a frame, from which a target truly turns
RIGID_TURN = 0.72  # the angle filter's peak from which nothing pulls
SURE_FIT = 0.95  # the anchor's correlation from which it has a say
PLACE_GAIN, SHAPE_GAIN = 0.3, 0.4  # of the outline
FIRST_OUTLINE_SHARE = 0.85  # of how the first box differed from its colours, that is meant to stay

PEAK_RATE = 0.04
AXIS_RATE = 0.03
COLOUR_RATE, SURROUNDINGS_RATE = 0.02, 0.1
OUTLINE_RATE = 0.2
WIDE_RATE, WIDE_EVERY = 0.5, 8
CORRECTION_RATE = 0.5


@dataclass(slots=True)
class _Finding:
    """What the last `locate` saw, for `learn`. Steps are None where they were not measured."""

    pose: Pose
    peak: float
    outline: Shape
    softness: float
    spin: float
    size_steps: float | None = None
    turn_steps: float | None = None
    rigidity: float = 0.0


class CoupledFilters:
    """The filters keep a pose of their own; the outline turns it into the one that is reported."""

    _learnt: _Finding
    _usual_peak: float
    _lessons: int

    def __init__(self, frame: Frame, pose: Pose, settings: Correlation) -> None:
        self._settings = settings
        self._near = PositionFilter(pose, NEAR_CELLS, settings)
        self._wide = PositionFilter(pose, WIDE_CELLS, settings)
        self._colour = ColourVote(self._near)
        self._size = AxisFilter(pose, SIZE, SIZE_CELLS)
        self._turn = AxisFilter(pose, TURN, TURN_CELLS)
        nearness = np.exp(-0.5 * (centred(POINTS) * STEP / USUAL_MOVE) ** 2)
        self._nearness = np.outer(nearness, nearness).astype(np.float32)
        self._take(frame, pose, 1.0)

    @property
    def reach(self) -> tuple[float, float]:
        span = (POINTS - 1) * STEP
        return span / self._wide.columns, span / self._wide.rows

    def locate(self, frame: Frame, guess: Pose) -> Match:
        settings, last = self._settings, self._learnt
        self._near.look(frame, _reshaped_back(guess, last.outline))
        response = self._near.respond()
        self._colour.look(self._near)
        vote = self._colour.vote()
        row, column = summit(response * self._nearness * (vote if settings.colour_vote else 1))
        peak = float(response[round(row), round(column)])
        self._found = found = _Finding(
            self._near.pose_at(row, column), peak, last.outline, last.softness, last.spin
        )
        if peak > HOPELESS * self._usual_peak:
            self._refine(frame, found)
        clarity = peak / (
            CLEAR_PEAK * math.sqrt(np.vdot(response, response)) / POINTS + FAINTEST_PEAK
        )
        strength = min(peak / self._usual_peak, 1.15)
        strength += CLARITY_SHARE * (min(clarity, 1.2) - strength)
        return Match(_reshaped(found.pose, found.outline), strength)

    def score(self, frame: Frame, poses: Sequence[Pose]) -> list[float]:
        return [peak / self._usual_peak for peak in self._near.score(frame, poses).tolist()]

    def scan(self, frame: Frame, around: Pose) -> list[Match]:
        wide, outline = self._wide, self._learnt.outline
        wide.look(frame, _reshaped_back(around, outline), flat=True)
        response = wide.respond() * wide.within(frame.size)
        return [
            Match(_reshaped(wide.pose_at(row, column), outline), peak / self._usual_peak)
            for row, column, peak in summits(response, count=3, gap=5)
            if peak > 0
        ]

    def learn(self, frame: Frame, pose: Pose) -> None:
        found, settings = self._found, self._settings
        if found.peak <= settings.update_threshold * self._usual_peak:
            return
        self._lessons += 1
        trust = min(found.peak / self._usual_peak, 1.0) ** 0.4
        self._usual_peak += max(PEAK_RATE, 1 / (self._lessons + 2)) * (
            found.peak - self._usual_peak
        )
        self._learnt = found
        self._near.learn(found.pose, settings.learning_rate * trust)
        self._colour.learn(self._near, found.pose, (COLOUR_RATE * trust, SURROUNDINGS_RATE))
        if found.size_steps is not None:
            self._size.learn(found.size_steps, AXIS_RATE * trust)
        if found.turn_steps is not None:
            self._turn.learn(found.turn_steps, AXIS_RATE * trust)
        if settings.learning_rate and self._lessons % WIDE_EVERY == 0:
            self._wide.look(frame, found.pose)
            self._wide.learn(found.pose, WIDE_RATE)

    def miss(self, frame: Frame) -> None:
        """The filters have no model of motion."""

    def move(self, frame: Frame, pose: Pose) -> None:
        self._take(frame, pose, CORRECTION_RATE)

    def copy(self) -> Self:
        twin = copy(self)
        twin._near, twin._wide = self._near.copy(), self._wide.copy()
        twin._size, twin._turn = self._size.copy(), self._turn.copy()
        twin._colour = self._colour.copy()
        return twin

    def _refine(self, frame: Frame, found: _Finding) -> None:
        """While the peak is firm and the size or angle steady, they are measured in turn."""
        settings, last = self._settings, self._learnt
        firm = found.peak > FIRM * self._usual_peak
        if settings.scale and not (firm and self._lessons % 2 and _steady(last.size_steps)):
            self._fit_size(frame, found)
        if settings.angle and not (firm and self._lessons % 2 == 0 and _steady(last.turn_steps)):
            self._fit_angle(frame, found)
        if settings.anchor and (firm or last.rigidity):
            self._align(frame, found)
        if settings.outline:
            self._follow_outline(found)

    def _fit_size(self, frame: Frame, found: _Finding) -> None:
        self._size.look(frame, found.pose)
        steps, peak = self._size.steps()
        found.softness = ramp(peak, 0.9, 0.5)
        found.size_steps = SIZE_GAIN * steps
        found.pose = SIZE.moved(found.pose, found.size_steps)

    def _fit_angle(self, frame: Frame, found: _Finding) -> None:
        """Moving limbs look like turning, so a soft target that only leans is drawn upright."""
        self._turn.look(frame, found.pose)
        steps, peak = self._turn.steps()
        lean = math.remainder(found.pose.angle, math.tau)
        pull = UPRIGHT_PULL * ramp(peak, RIGID_TURN, RIGID_TURN - 0.4)
        found.spin += 0.2 * (steps - found.spin)
        pull *= ramp(abs(found.spin), 1.5 * SPINNING, 0.5 * SPINNING)
        found.turn_steps = steps - pull * lean * math.exp(-1.5 * lean**2) / TURN.turn
        found.pose = TURN.moved(found.pose, found.turn_steps)

    def _align(self, frame: Frame, found: _Finding) -> None:
        rough = found.pose
        fine, fit = self._anchor.align(frame, rough)
        if not (share := ramp(fit, SURE_FIT, 0.99)):
            return
        if not self._settings.scale:
            fine = fine._replace(width=rough.width, height=rough.height)
        if not self._settings.angle:
            fine = fine._replace(angle=rough.angle)
        found.pose = Pose(
            *[old + share * (new - old) for old, new in zip(rough, fine, strict=True)]
        )
        if found.size_steps is not None:
            found.size_steps += math.log(found.pose.side / rough.side) / SIZE.widen
        if found.turn_steps is not None:
            found.turn_steps += (found.pose.angle - rough.angle) / TURN.turn
        found.rigidity = share

    def _follow_outline(self, found: _Finding) -> None:
        """Only what is reported is reshaped: fed back into the filters, any bias would pile up."""
        seen, sureness = self._colour.outline(self._near, found.pose)
        share = sureness * found.softness * (1 - found.rigidity)
        gains = PLACE_GAIN, PLACE_GAIN, SHAPE_GAIN, SHAPE_GAIN
        terms = zip(found.outline, seen, self._first_outline, gains, strict=True)
        x, y, width, height = [
            old + OUTLINE_RATE * (gain * share * (new - FIRST_OUTLINE_SHARE * first) - old)
            for old, new, first, gain in terms
        ]
        found.outline = x, y, width, height

    def _take(self, frame: Frame, pose: Pose, rate: float) -> None:
        for position in self._wide, self._near:
            position.look(frame, pose)
            position.learn(pose, rate, afresh=True)
        for axis in self._size, self._turn:
            axis.look(frame, pose)
            axis.learn(0.0, rate)
        self._colour.look(self._near)
        self._colour.learn(self._near, pose, (rate, rate))
        self._colour.vote()
        self._first_outline, _ = self._colour.outline(self._near, pose)
        self._learnt = _Finding(pose, 1.0, (0.0, 0.0, 0.0, 0.0), 0.0, 0.0, rigidity=1.0)
        self._anchor = Anchor(frame, pose)
        # Later frames answer less than the one that was trained on.
        self._usual_peak = max(0.7 * float(self._near.respond().max()), FAINTEST_PEAK)
        self._lessons = 0


def _steady(steps: float | None) -> bool:
    return steps is not None and abs(steps) < STEADY


def _reshaped(pose: Pose, shape: Shape) -> Pose:
    moved = pose.at(*pose.point(shape[0] * pose.width, shape[1] * pose.height))
    return moved.scaled(math.exp(shape[2]), math.exp(shape[3]))


def _reshaped_back(pose: Pose, shape: Shape) -> Pose:
    pose = pose.scaled(math.exp(-shape[2]), math.exp(-shape[3]))
    return pose.at(*pose.point(-shape[0] * pose.width, -shape[1] * pose.height))

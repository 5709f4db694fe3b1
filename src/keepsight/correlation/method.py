"""The correlation method: position by the coupled filters, then size along its own axis."""

from keepsight.box import Pose
from keepsight.correlation.axis import Axis, AxisFilter
from keepsight.correlation.peak import summit
from keepsight.correlation.position import PositionFilter
from keepsight.frame import Frame
from keepsight.method import Match
from keepsight.settings import Correlation

SIZE = Axis(0.04, 0.04, 0.0, 13)
AXIS_RATE = 0.025


class CoupledFilters:
    def __init__(self, frame: Frame, pose: Pose, settings: Correlation) -> None:
        self._settings = settings
        self._position = PositionFilter(pose, settings)
        self._size = AxisFilter(pose, SIZE)
        self._steps, self._peak, self._usual_peak = 0.0, 0.5, 0.5
        self._take(frame, pose, 1.0)

    def locate(self, frame: Frame, guess: Pose) -> Match:
        self._position.look(frame, guess)
        response = self._position.respond()
        pose = self._position.pose_at(*summit(response))
        self._peak = float(response.max())
        self._size.look(frame, pose)
        self._steps = self._size.steps() if self._settings.scale else 0.0
        return Match(SIZE.moved(pose, self._steps), self._peak / self._usual_peak)

    def learn(self, frame: Frame, pose: Pose) -> None:
        if self._peak > self._settings.update_threshold * self._usual_peak:
            self._usual_peak += 0.05 * (self._peak - self._usual_peak)
            self._position.learn(pose, self._settings.learning_rate)
            self._size.learn(self._steps, AXIS_RATE)

    def move(self, frame: Frame, pose: Pose) -> None:
        self._take(frame, pose, 0.5)

    def _take(self, frame: Frame, pose: Pose, rate: float) -> None:
        self._position.look(frame, pose)
        self._position.learn(pose, rate, afresh=True)
        self._size.look(frame, pose)
        self._size.learn(0.0, rate)

"""A sense of the whole scene, from one thumbnail a frame: cuts, camera motion and background."""

import math

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.longterm.parameters import LongTermParameters
from keepsight.longterm.scene.background import Background
from keepsight.longterm.scene.camera import Warp, measure_camera
from keepsight.longterm.scene.thumbnail import Thumbnail

MOST_ZOOM = 4  # past this, as from a moving car, the keyframes show nothing of use


class Scene:
    """One tracker's view of it. The scene's coordinates are those of the shot's first frame.

    Attributes:
        camera: From the last frame's pixels to this one's.
        cut: Whether this frame begins a new shot.
    """

    _to_scene: Warp
    _time: int
    _last_noted: tuple[complex, float]

    def __init__(self, frame: Frame, parameters: LongTermParameters) -> None:
        self._parameters, self._thumbnail = parameters, Thumbnail.of(frame)
        self.camera, self.cut, self._usual_match = Warp(), False, 1.0
        self.forget_background()

    def advance(self, frame: Frame) -> None:
        before, after = self._thumbnail, Thumbnail.of(frame)
        warp, match = frame.once(before.token, lambda: measure_camera(before, after))
        self.cut = match < self._parameters.cut_match * self._usual_match
        self._thumbnail, self.camera = after, Warp() if self.cut else warp
        self._to_scene, self._time = self.camera.inverse().then(self._to_scene), self._time + 1
        if not math.isnan(match):
            self._usual_match += self._parameters.match_rate * (match - self._usual_match)
        if self.cut or not 1 / MOST_ZOOM < abs(self._to_scene.factor) < MOST_ZOOM:
            self.forget_background()

    def note(self, target: Pose) -> None:
        """The target is surely here, so all the rest is background. Keep that now and then."""
        place, (last_place, last_time) = self._to_scene(target.centre), self._last_noted
        moved = abs(place - last_place) / abs(self._to_scene.factor) / target.side
        waited = (self._time - last_time) / self._parameters.keyframe_every
        if waited * (1 + self._parameters.keyframe_haste * moved) >= 1:
            self._background.add(self._thumbnail, self._to_scene.inverse(), target, self._time)
            self._last_noted = place, self._time

    def change(self, pose: Pose) -> float:
        """How much a box differs from the background; infinite where that is not known."""
        return self._background.change(self._thumbnail, self._to_scene, pose)

    def forget_background(self) -> None:
        self._background, self._to_scene = Background(self._thumbnail), Warp()
        self._time, self._last_noted = 0, (0j, -math.inf)

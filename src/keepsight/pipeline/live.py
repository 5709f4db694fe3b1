"""Follow objects on frames as they arrive, taking new boxes and corrections on the way."""

import heapq
import itertools
import json
import logging
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from queue import SimpleQueue
from typing import NamedTuple, Self

from keepsight.core.box import Box, check_box
from keepsight.core.frame import Frame
from keepsight.core.sighting import Sighting
from keepsight.pipeline.runner import TimedFrame
from keepsight.project.marks import MAX_OBJECTS, MarkedObject
from keepsight.settings import Settings
from keepsight.tracker import Tracker

HISTORY_FRAMES = 60  # kept so that a slow detector's box can be put on the frame it belongs to
HISTORY_PIXELS = 30 * 1920 * 1080
CATCH_UP_STEPS = 8  # at most, from that frame to the present

log = logging.getLogger("keepsight")


class Command(NamedTuple):
    """Give an object a box, or with None stop following it; on `frame`, or else at once."""

    name: str
    box: Box | None
    label: str | None = None
    frame: int | None = None

    @classmethod
    def parse(cls, line: str) -> Self:
        """Read a JSON line: "object", "box" or "gone", and optionally "label" and "frame"."""
        try:
            data = json.loads(line)
        except (json.JSONDecodeError, RecursionError) as error:
            raise ValueError(f"not valid JSON: {error}") from None
        if not isinstance(data, dict) or (data.get("box") is None) != (data.get("gone") is True):
            raise ValueError('expected {"object": NAME} with "box": [x, y, w, h] or "gone": true')
        if unknown := data.keys() - {"object", "box", "gone", "label", "frame"}:
            raise ValueError(f"unknown key {min(unknown)!r:.60}")
        frame, label = data.get("frame"), data.get("label")
        if isinstance(frame, float) and frame.is_integer():
            frame = int(frame)
        if not isinstance(frame, int | None):
            raise ValueError(f'"frame" must be a whole number, not {frame!r:.60}')
        marked = MarkedObject(data.get("object", "object"), {frame or 0: data.get("box")}, label)
        return cls(marked.name, marked.marks[frame or 0], label, frame)


@dataclass
class _Followed:
    tracker: Tracker
    label: str
    seen: TimedFrame
    clock: float = 0.0  # the tracker's own, which runs on when it is sent back to an old frame

    def update(self, to: TimedFrame) -> None:
        self.clock += to.time - self.seen.time
        self.seen = to
        self.tracker.update(to.frame, self.clock)


class Follower:
    """The trackers of one live source. Any thread may put a `Command` in `commands`."""

    def __init__(self, method: Settings) -> None:
        self.commands: SimpleQueue[Command] = SimpleQueue()
        self._method = method
        self._early: list[tuple[int, int, Command]] = []  # a heap by frame, then by arrival
        self._order = itertools.count()
        self._followed: dict[str, _Followed] = {}
        self._history: deque[TimedFrame] = deque(maxlen=HISTORY_FRAMES)

    def step(self, number: int, time: float, frame: Frame) -> Iterator[tuple[str, str, Sighting]]:
        """Each object's name, label and sighting on the next frame, as soon as it is known."""
        now = TimedFrame(number, time, frame)
        self._history.append(now)
        while len(self._history) > max(HISTORY_PIXELS // (frame.size[0] * frame.size[1]), 1):
            self._history.popleft()
        for command in self._due(number):
            try:
                self._obey(command)
            except ValueError as error:
                log.warning("frame %d: the box for %r is ignored: %s", number, command.name, error)
        for name, followed in self._followed.items():
            if followed.seen is not now:
                followed.update(now)
            yield name, followed.label, followed.tracker.sighting

    def _due(self, number: int) -> list[Command]:
        arrived = [self.commands.get() for _ in range(self.commands.qsize())]
        for command in arrived:
            frame = number if command.frame is None else command.frame
            heapq.heappush(self._early, (frame, next(self._order), command))
        due = []
        while self._early and self._early[0][0] <= number:
            due.append(heapq.heappop(self._early)[2])
        return due

    def _obey(self, command: Command) -> None:
        if command.box is None:
            self._followed.pop(command.name, None)
            return
        drawn_on, *since = self._frames_from(command.frame)
        box = check_box(command.box, drawn_on.frame.size)
        if followed := self._followed.get(command.name):
            followed.clock += abs(drawn_on.time - followed.seen.time)
            followed.tracker.correct(drawn_on.frame, box, followed.clock)
            followed.seen, followed.label = drawn_on, command.label or followed.label
        elif len(self._followed) < MAX_OBJECTS:
            tracker = Tracker(drawn_on.frame, box, self._method, time=0.0)
            followed = _Followed(tracker, command.label or command.name, drawn_on)
            self._followed[command.name] = followed
        else:
            raise ValueError(f"{MAX_OBJECTS:,} objects are the limit")
        stride = len(since) // CATCH_UP_STEPS + 1
        for frame in since[stride - 1 :: stride]:
            followed.update(frame)

    def _frames_from(self, number: int | None) -> list[TimedFrame]:
        """The kept frames from this one on; from the next, if this one was dropped."""
        if number is None:
            return [self._history[-1]]
        if number < self._history[0].number:
            raise ValueError(
                f"frame {number} is too old; the oldest kept is {self._history[0].number}"
            )
        return [frame for frame in self._history if frame.number >= number]

"""Follow objects on frames as they arrive, taking new boxes and corrections on the way."""

import heapq
import itertools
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
from keepsight.project.strict_json import fields_of, parse_json
from keepsight.settings import Settings
from keepsight.tracker import Tracker

HISTORY_FRAMES = 60  # kept so that a slow detector's box can be put on the frame it belongs to
HISTORY_PIXELS = 30 * 1920 * 1080
CATCH_UP_STEPS = 8  # at most, from that frame to the present
COMMAND_KEYS = {"object": str, "box": list, "gone": bool, "label": str, "frame": int}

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
        data = parse_json(line.encode())
        fields = fields_of(data, COMMAND_KEYS)
        if ("box" in fields) == fields.get("gone", False):
            raise ValueError('expected {"object": NAME} with "box": [x, y, w, h] or "gone": true')
        frame, label = fields.get("frame"), fields.get("label")
        marked = MarkedObject(data.get("object", "object"), {frame or 0: fields.get("box")}, label)
        return cls(marked.name, marked.marks[frame or 0], label, frame)


@dataclass
class _LiveObject:
    tracker: Tracker
    label: str
    seen: TimedFrame
    clock: float = 0.0  # the tracker's own, which runs on when it is sent back to an old frame

    def update(self, to: TimedFrame) -> None:
        self.clock += to.time - self.seen.time
        self.seen = to
        self.tracker.update(to.frame, self.clock)


class LiveTrackers:
    """The trackers of one live source. Any thread may put a `Command` in `commands`."""

    def __init__(self, method: Settings) -> None:
        self.commands: SimpleQueue[Command] = SimpleQueue()
        self._method = method
        self._early: list[tuple[int, int, Command]] = []  # a heap by frame, then by arrival
        self._order = itertools.count()
        self._objects: dict[str, _LiveObject] = {}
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
        for name, tracked in self._objects.items():
            if tracked.seen is not now:
                tracked.update(now)
            yield name, tracked.label, tracked.tracker.sighting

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
            self._objects.pop(command.name, None)
            return
        drawn_on, *since = self._frames_from(command.frame)
        box = check_box(command.box, drawn_on.frame.size)
        if tracked := self._objects.get(command.name):
            tracked.clock += abs(drawn_on.time - tracked.seen.time)
            tracked.tracker.correct(drawn_on.frame, box, tracked.clock)
            tracked.seen, tracked.label = drawn_on, command.label or tracked.label
        elif len(self._objects) < MAX_OBJECTS:
            tracker = Tracker(drawn_on.frame, box, self._method, time=0.0)
            tracked = _LiveObject(tracker, command.label or command.name, drawn_on)
            self._objects[command.name] = tracked
        else:
            raise ValueError(f"{MAX_OBJECTS:,} objects are the limit")
        stride = len(since) // CATCH_UP_STEPS + 1
        for frame in since[stride - 1 :: stride]:
            tracked.update(frame)

    def _frames_from(self, number: int | None) -> list[TimedFrame]:
        """The kept frames from this one on; from the next, if this one was dropped."""
        if number is None:
            return [self._history[-1]]
        if number < self._history[0].number:
            raise ValueError(
                f"frame {number} is too old; the oldest kept is {self._history[0].number}"
            )
        return [frame for frame in self._history if frame.number >= number]

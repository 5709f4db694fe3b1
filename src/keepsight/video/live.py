"""Pictures from a camera, a stream or a pipe, for a reader who wants the newest."""

import logging
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from time import perf_counter

from keepsight.video.receiver import Arrival, Receiver

POLL = 0.1  # seconds between looks at the stop event
REPORT_EVERY = 5.0  # seconds between warnings of dropped frames
CLOCKLESS_GRACE = 1 / 100  # seconds that a frame waits for the reader, where no rate is known

log = logging.getLogger("keepsight")


class LiveSource:
    """Decodes on a thread of its own, and drops the frames for which its reader comes too late.

    Pictures keep their true numbers and times. A source that runs ahead of its own clock, such
    as a file poured into a pipe, is made to wait and loses nothing.

    Args:
        drop: False to keep every frame, however late. A plain file never loses any.
        record: Is given every frame, on the decoding thread, before any is dropped.
    """

    def __init__(
        self,
        receiver: Receiver,
        *,
        drop: bool = True,
        record: Callable[[Arrival], None] = lambda arrival: None,
    ) -> None:
        self.name = receiver.address.name
        self.dropped = 0
        self._receiver, self._record = receiver, record
        self._drop = drop and not receiver.address.is_file
        self._changed = threading.Condition()
        self._waiting: Arrival | None = None
        self._ended = threading.Event()
        self._error: Exception | None = None

    def arrivals(self, stop: threading.Event) -> Generator[Arrival, None, None]:
        """The newest picture each time, until the source ends or `stop` is set."""
        # A daemon, because nothing can interrupt a read from a silent pipe.
        threading.Thread(target=self._receive, daemon=True).start()
        reported, next_report = 0, 0.0
        try:
            while arrival := self._next(stop):
                if self.dropped > reported and arrival.decoded_at > next_report:
                    reported, next_report = self.dropped, arrival.decoded_at + REPORT_EVERY
                    log.warning("tracking is behind %s: %d frames dropped", self.name, reported)
                yield arrival
        finally:
            self._end()
        if self._error:
            raise self._error

    def _next(self, stop: threading.Event) -> Arrival | None:
        with self._changed:
            while not (self._waiting or self._ended.is_set() or stop.is_set()):
                self._changed.wait(POLL)
            arrival, self._waiting = self._waiting, None
            self._changed.notify()
        return None if stop.is_set() else arrival

    def _is_free(self) -> bool:
        return self._ended.is_set() or not self._waiting

    def _end(self) -> None:
        with self._changed:
            self._ended.set()
            self._changed.notify_all()

    def _receive(self) -> None:
        try:
            with closing(self._receiver.arrivals(self._ended)) as arrivals:
                self._hand_over(arrivals)
        except Exception as error:
            self._error = error
        finally:
            self._end()

    def _hand_over(self, arrivals: Iterable[Arrival]) -> None:
        began, latest_time, handed_at = None, 0.0, 0.0
        for arrival in arrivals:
            self._record(arrival)
            began = began or arrival.decoded_at
            # Half a frame's grace lets a burst through, and still catches up with a backlog.
            least_grace = CLOCKLESS_GRACE if self._receiver.clockless else 0
            grace = max((arrival.time - latest_time) / 2, least_grace)
            due = max(began + arrival.time, handed_at + grace)
            with self._changed:
                patience = due - perf_counter() if self._drop else None
                self._changed.wait_for(self._is_free, patience)
                if self._ended.is_set():
                    return
                # The first frame is where the first boxes were drawn.
                if self._waiting and self._waiting.picture.index == 0:
                    self._changed.wait_for(self._is_free)
                self.dropped += self._waiting is not None
                self._waiting = arrival
                self._changed.notify()
            latest_time, handed_at = arrival.time, perf_counter()

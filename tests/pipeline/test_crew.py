import threading
import time

import numpy as np
import pytest
import tifffile

import keepsight
from keepsight import MarkedObject, Marks
from keepsight.pipeline import BACKWARD, Tracking, crew, sweep, worker
from keepsight.settings import METHODS
from keepsight.video import open_video
from tests.clips import moving_square, write_video

pytestmark = pytest.mark.skipif(not worker.AVAILABLE, reason="threads only here")

FRAMES, TRUTH = moving_square(40)
MARKS = Marks(
    MarkedObject(str(number), {frame: TRUTH[frame] for frame in frames})
    for number, frames in enumerate([(0, 12), (0,), (1, 30), (2,), (3, 9), (39,), (38,)])
)


@pytest.fixture
def hired(monkeypatch):
    """Any job gets worker processes, and waits until they are ready. Lists who took a batch."""
    start, take, takers = worker.Worker.__init__, worker.Worker.take, []

    def start_and_wait(self, *arguments):
        start(self, *arguments)
        deadline = time.monotonic() + 120
        while not self.ready and time.monotonic() < deadline:
            time.sleep(0.02)

    monkeypatch.setattr(crew, "STEPS_PER_PROCESS", 1)
    monkeypatch.setattr(worker.Worker, "__init__", start_and_wait)
    monkeypatch.setattr(worker.Worker, "take", lambda *a: takers.append(a[0]) or take(*a))
    return takers


@pytest.fixture
def turned(tmp_path):
    return write_video(tmp_path / "turned.mp4", np.rot90(FRAMES, -1, (1, 2)), rotation=90)


@pytest.mark.parametrize("method", METHODS)
def test_interleaved_frames_give_the_same_tracks_in_a_process(tmp_path, hired, monkeypatch, method):
    monkeypatch.setitem(crew.PASSES_PER_PROCESS, BACKWARD, 1)
    path = tmp_path / "stack.tif"
    tifffile.imwrite(path, FRAMES.astype(np.uint16) * 16)
    shared, alone = (keepsight.track(path, MARKS, method=method, workers=n) for n in (2, 1))
    assert shared == alone
    assert len(set(hired)) == 2  # one in each direction
    assert all(each._process.poll() is not None for each in hired)


def test_a_stop_brings_the_trackers_home(turned, hired):
    tracking, stop = Tracking(open_video(turned), MARKS), threading.Event()
    tracking.run(stop, 2, lambda steps: len(hired) == 2 and stop.set())
    reports = []
    tracking.run(None, 1, reports.append)
    assert len(hired) == 2
    assert reports[0] > 5 * 20
    assert tracking.tracks() == keepsight.track(turned, MARKS, workers=1)


def test_a_killed_process_is_an_error_and_its_work_can_be_done_again(turned, hired, monkeypatch):
    monkeypatch.setattr(sweep, "BATCH_FRAMES", 4)  # so that some are left after the kill
    tracking = Tracking(open_video(turned), MARKS)
    with pytest.raises(ChildProcessError, match="was ended"):
        tracking.run(None, 2, lambda steps: hired and hired[0]._process.kill())
    tracking.run(None, 1)
    assert tracking.tracks() == keepsight.track(turned, MARKS, workers=1)

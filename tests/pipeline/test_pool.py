import errno
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import closing
from multiprocessing.shared_memory import SharedMemory

import numpy as np
import psutil
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st

import keepsight
from keepsight import MarkedObject, Marks
from keepsight.core.frame import Frame
from keepsight.pipeline import BACKWARD, Tracking, pool, shared_frames, sweep
from keepsight.pipeline.runner import TimedFrame
from keepsight.pipeline.worker import Worker
from keepsight.settings import METHODS
from keepsight.video import open_video
from tests.clips import moving_square, write_video

FRAMES, TRUTH = moving_square(40)
MARKS = Marks(
    MarkedObject(str(number), {frame: TRUTH[frame] for frame in frames})
    for number, frames in enumerate([(0, 12), (0,), (1, 30), (2,), (3, 9), (39,), (38,)])
)
# It has no `if __name__ == "__main__"`, and tells its worker's id once that has taken a batch.
SCRIPT = """
import os, sys
from keepsight.cli import main
from keepsight.pipeline import pool
from keepsight.pipeline.worker import Worker

print("started", flush=True)
start, take = Worker.start_process, Worker.take_in_process

def take_and_wait(self, *arguments):
    steps, Worker.take_in_process = take(self, *arguments), take
    print(self.process.submit(os.getpid).result(), flush=True)
    sys.stdin.read()
    return steps

pool.STEPS_PER_PROCESS = 1
Worker.start_process = lambda self: start(self) or self._warming_up.result()
Worker.take_in_process = take_and_wait
sys.exit(main(sys.argv[1:]))
"""
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="signals and /dev/shm")


@pytest.fixture
def takers(monkeypatch):
    """Any job gets processes, and waits until they are ready. Lists the id of each batch's."""
    start, take = Worker.start_process, Worker.take_in_process
    ids, takers, names = {}, [], set()

    def start_and_wait(self):
        start(self)
        ids[self] = self.process.submit(os.getpid).result()

    def take_and_tell(self, passes, batch):
        takers.append(ids[self])
        names.add(batch.memory.name)
        return take(self, passes, batch)

    monkeypatch.setattr(pool, "STEPS_PER_PROCESS", 1)
    monkeypatch.setattr(Worker, "start_process", start_and_wait)
    monkeypatch.setattr(Worker, "take_in_process", take_and_tell)
    yield takers
    assert not any(map(psutil.pid_exists, ids.values()))
    for name in names:
        with pytest.raises(FileNotFoundError):
            SharedMemory(name)


@pytest.fixture
def turned(tmp_path):
    return write_video(tmp_path / "turned.mp4", np.rot90(FRAMES, -1, (1, 2)), rotation=90)


@pytest.fixture
def script(tmp_path):
    """The script, held up with one batch done in its worker, and that worker's process."""
    (tmp_path / "script.py").write_text(SCRIPT)
    write_video(tmp_path / "clip.mp4", [*FRAMES, *FRAMES[::-1]] * 3)
    options = *["--box", "20,30,24,24"] * 4, "--workers", "2", "-o", "out.csv"
    command = sys.executable, "script.py", "track", "clip.mp4", *options
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, cwd=tmp_path, text=True, process_group=0, **pipes) as process:
        assert process.stdout.readline() == "started\n"
        yield process, psutil.Process(int(process.stdout.readline()))


@pytest.mark.parametrize("method", METHODS)
def test_interleaved_frames_give_the_same_tracks_in_a_process(
    tmp_path, takers, monkeypatch, method
):
    monkeypatch.setitem(pool.PASSES_PER_PROCESS, BACKWARD, 1)
    path = tmp_path / "stack.tif"
    tifffile.imwrite(path, FRAMES.astype(np.uint16) * 16)
    shared, alone = (keepsight.track(path, MARKS, method=method, workers=n) for n in (2, 1))
    assert shared == alone
    assert len(set(takers)) == 2  # one in each direction


def test_a_stop_recalls_the_trackers(turned, takers):
    tracking, stop = Tracking(open_video(turned), MARKS), threading.Event()
    tracking.run(stop, 2, lambda steps: len(takers) == 2 and stop.set())
    reports = []
    tracking.run(None, 1, reports.append)
    assert len(takers) == 2
    assert reports[0] > 5 * 20
    assert tracking.tracks() == keepsight.track(turned, MARKS, workers=1)


def test_a_killed_process_is_an_error_that_keeps_the_rows_so_far(turned, takers, monkeypatch):
    monkeypatch.setattr(sweep, "BATCH_FRAMES", 4)  # so that some are left after the kill
    tracking, killed = Tracking(open_video(turned), MARKS), []

    def kill(steps):
        if takers and not killed:
            killed.append(psutil.Process(takers[0]).kill())

    with pytest.raises(ChildProcessError, match="was ended"):
        tracking.run(None, 2, kill)
    assert all(tracking.tracks()[name].visible[3:8].all() for name in "01234")
    reports = []
    tracking.run(None, 1, reports.append)
    assert reports[-1] == tracking.steps
    assert tracking.tracks() == keepsight.track(turned, MARKS, workers=1)


@needs_linux
@pytest.mark.parametrize("slots_that_fit", [0, 1])
def test_threads_do_the_work_where_shared_memory_is_full(
    turned, takers, monkeypatch, caplog, slots_that_fit
):
    def reserve(descriptor, *_):
        files.append(os.readlink(f"/proc/self/fd/{descriptor}"))  # noqa: PTH115
        if len(files) > slots_that_fit:
            raise OSError(errno.ENOSPC, "No space left on device")

    files = []
    monkeypatch.setattr(os, "posix_fallocate", reserve)
    assert keepsight.track(turned, MARKS, workers=2) == keepsight.track(turned, MARKS, workers=1)
    assert len(takers) == slots_that_fit
    assert "--shm-size" in caplog.text
    assert not any(map(os.path.exists, files))


def test_a_daemon_process_stays_on_threads(turned, takers, monkeypatch):
    monkeypatch.setattr("multiprocessing.process.BaseProcess.daemon", True)
    assert keepsight.track(turned, MARKS, workers=2) == keepsight.track(turned, MARKS, workers=1)
    assert not takers


@needs_linux
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_the_whole_group_keeps_what_was_tracked(script, tmp_path, number):
    process, _ = script
    os.killpg(process.pid, number)
    output, messages = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "started" not in output
    assert messages.startswith("Stopped. Wrote frames 0 to")
    assert messages.count("\n") == 1
    assert (tmp_path / "out.partial.csv").read_text().count("\n") > 4 * 16


@needs_linux
def test_a_killed_parent_leaves_no_process_and_no_shared_memory(script):
    process, worker = script
    paths = [each.path for each in psutil.Process(process.pid).memory_maps()]
    shared = [path for path in paths if path.startswith("/dev/shm/psm_")]
    assert shared
    process.kill()
    process.communicate(timeout=60)  # ends once no child holds the pipes
    assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE
    assert not any(map(os.path.exists, shared))


@given(
    st.lists(st.tuples(st.integers(5, 40), st.sampled_from(["u1", "u2", "f4"])), min_size=1),
    st.sampled_from([1, -1]),
    st.integers(0, 3),
)
def test_shared_frames_keep_their_values_and_strides(kinds, step, turns):
    with closing(shared_frames.SharedFrames()) as room:
        for side, dtype in kinds:
            pixels = np.rot90(FRAMES[0, :side, 20:].astype(dtype), turns)[..., ::step]
            frame = Frame.of(pixels)
            batch = pickle.loads(pickle.dumps(room.share([TimedFrame(7, 0.5, frame, True)] * 2)))
            number, time, copy, stands_in = batch.frames[1].view(batch.memory)
            assert (number, time, stands_in) == (7, 0.5, True)
            assert np.array_equal(copy.planes, frame.planes)
            assert np.array_equal(copy.layout[:, 1:], frame.layout[:, 1:])


@needs_linux
@pytest.mark.parametrize("workers", ["1", "2"])
def test_more_objects_than_a_memory_limit_allows_end_in_one_line(tmp_path, workers):
    Marks.from_boxes({str(number): TRUTH[0] for number in range(10_000)}).save(tmp_path / "m.json")
    write_video(tmp_path / "clip.mp4", FRAMES)
    program = (
        "import psutil, resource, sys; from keepsight.cli import main;"
        "main(['track', 'clip.mp4', '--box', '20,30,24,24', '-o', 'one.csv']);"
        "resource.setrlimit(resource.RLIMIT_AS, [psutil.Process().memory_info().vms + 2**29] * 2);"
        "sys.exit(main(['track', 'clip.mp4', '--marks', 'm.json', '--workers', sys.argv[1]]))"
    )
    command = sys.executable, "-c", program, workers
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("error: out of memory")
    assert "Traceback" not in result.stderr

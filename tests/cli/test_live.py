import errno
import itertools
import json
import os
import socket
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image

from keepsight.cli import main
from keepsight.pipeline.live import LiveTrackers
from keepsight.video import connection, open_video, receiver, recording
from tests.clips import moving_square, write_video
from tests.servers import http, rtsp, sending, serving

COUNT = 40
FRAMES, TRUTH = moving_square(COUNT)
BOX = ["--box", "a=20,30,24,24"]
needs_fifo = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")


@pytest.fixture
def stream(tmp_path):
    """The bytes of an MPEG-TS stream at 200 frames a second."""
    options = {"tune": "zerolatency", "crf": "16"}
    return write_video(tmp_path / "clip.ts", FRAMES, fps=200, options=options).read_bytes()


@pytest.fixture
def live(tmp_path, capsys):
    def run(source, *options, commands=()):
        text = "".join(f"{c if isinstance(c, str) else json.dumps(c)}\r\n" for c in commands)
        (tmp_path / "commands").write_text(text)
        usual = "--commands", str(tmp_path / "commands"), "--reconnect", "0.01"
        status = main(["live", str(source), *usual, *options])
        output, messages = capsys.readouterr()
        return status, [json.loads(line) for line in output.splitlines()], messages

    return run


@pytest.fixture
def served(stream):
    """The address of a loopback server that sends the stream once."""
    with serving("tcp", sending(stream)) as address:
        yield address


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(receiver, "RETRY_PAUSE", 0.05)


@pytest.fixture
def camera(monkeypatch):
    """FFmpeg's test picture stands in for a device. Lists how each was asked for."""

    def open_camera(device, options, format):
        asked.append((device, format, options))
        fast = options.get("input_format") == "mjpeg" or format != "v4l2"
        size = "320x240" if options.get("video_size") == "320x240" else "160x120"
        rate = options.get("framerate", "30") if fast else "10"
        return av.open(f"testsrc=s={size}:r={rate},trim=end_frame=5", format="lavfi")

    asked = []
    monkeypatch.setattr(connection, "open_input", open_camera)
    return asked


def assert_on_target(lines):
    assert [line["x"] for line in lines] == pytest.approx(
        [TRUTH[line["frame"]].x for line in lines], abs=3
    )
    assert [line["time"] for line in lines] == pytest.approx([x["frame"] / 200 for x in lines])


def test_a_loopback_stream(live, served):
    status, lines, _ = live(served, *BOX, "--no-drop")
    assert (status, [line["frame"] for line in lines]) == (0, list(range(COUNT)))
    assert_on_target(lines)


def test_falling_behind_drops_frames_keeps_true_times_and_says_so(
    live, served, monkeypatch, tmp_path
):
    step = LiveTrackers.step
    monkeypatch.setattr(LiveTrackers, "step", lambda *given: time.sleep(0.015) or step(*given))
    _, lines, messages = live(served, *BOX, "--record", str(tmp_path / "kept.mp4"))
    assert len(open_video(tmp_path / "kept.mp4")) == COUNT
    assert (lines[0]["frame"], lines[-1]["frame"]) == (0, COUNT - 1)
    assert len(lines) < COUNT
    assert [line["time"] for line in lines] == pytest.approx([x["frame"] / 200 for x in lines])
    assert "tracking is behind" in messages
    assert f"dropped {COUNT - len(lines)}." in messages


@needs_fifo
def test_a_pipe_is_answered_as_it_goes_and_takes_new_boxes(stream, tmp_path):
    os.mkfifo(tmp_path / "commands")
    options = "-", *BOX, "--no-drop", "--commands", tmp_path / "commands"
    command = [sys.executable, "-m", "keepsight", "live", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        split = len(stream) * 4 // 5
        process.stdin.write(stream[:split])
        process.stdin.flush()
        lines = [json.loads(process.stdout.readline()) for _ in range(10)]
        late = {"object": "b", "box": TRUTH[5], "frame": 5}
        (tmp_path / "commands").write_text(json.dumps(late) + "\n")
        time.sleep(0.3)
        process.stdin.write(stream[split:])
        process.stdin.close()
        lines += map(json.loads, process.stdout)
        watchdog.cancel()
    assert process.returncode == 0
    assert [line["object"] for line in lines[-2:]] == ["a", "b"]
    assert_on_target(lines)


def test_commands_add_correct_and_remove_objects(live, stream, tmp_path):
    commands = [
        {"object": "a", "gone": True, "frame": 30},
        {"object": "a", "label": "toy", "box": [19, 32, 24, 24], "frame": 2},
        "",
        "{not json",
        {"object": "a", "box": [900, 5, 20, 20], "frame": 4},
        {"object": "a", "box": [1, 5, 20, 20], "frme": 4},
        {"object": "a", "box": TRUTH[10], "frame": 10.0},
    ]
    status, lines, messages = live(tmp_path / "clip.ts", commands=commands)
    assert (status, [line["frame"] for line in lines]) == (0, list(range(2, 30)))
    assert {line["label"] for line in lines} == {"toy"}
    assert lines[7]["x"] == pytest.approx(TRUTH[9].x - 5, abs=2)
    assert lines[8]["x"] == TRUTH[10].x
    for cause in ("command 4 is ignored: not valid JSON", "outside the frame", "'frme'"):
        assert cause in messages


def test_a_source_that_cannot_be_opened_is_named_without_its_password(live):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        status, _, message = live(f"tcp://me:secret@{address}?key=secret", *BOX)
    assert (status, message) == (1, f"error: tcp://{address}: Connection refused\n")


def test_a_first_box_outside_the_picture_is_an_error(live, stream, tmp_path):
    status, lines, message = live(tmp_path / "clip.ts", "--box", "900,0,20,20")
    assert (status, lines) == (1, [])
    assert "160x120" in message


def test_rtsp_comes_over_tcp(live):
    with serving("rtsp", rtsp(FRAMES, 200)) as address:
        status, lines, _ = live(f"{address}/camera", *BOX, "--no-drop")
    assert (status, [line["frame"] for line in lines]) == (0, list(range(COUNT)))
    assert [line["x"] for line in lines] == pytest.approx([box.x for box in TRUTH], abs=3)
    assert np.diff([line["time"] for line in lines[1:]]) == pytest.approx(1 / 200)


@pytest.mark.parametrize("scheme", ["tcp", "rtsp", "http"])
def test_after_a_break_numbers_times_trackers_and_the_recording_go_on(live, tmp_path, scheme):
    def session(frames):
        if scheme == "rtsp":
            return rtsp(frames, 25)
        data = write_video(tmp_path / "part.ts", frames).read_bytes()
        return sending(data) if scheme == "tcp" else http(data, "Content-Type: video/mp2t")

    options = *BOX, "--no-drop", "--reconnect", "2", "--record", str(tmp_path / "kept.mp4")
    still_starting = sending(b"")
    with serving(scheme, session(FRAMES[:20]), still_starting, session(FRAMES[20:])) as address:
        _, lines, messages = live(address, *options)
    assert [line["frame"] for line in lines] == list(range(COUNT))
    assert [line["x"] for line in lines] == pytest.approx([box.x for box in TRUTH], abs=3)
    assert all(line["visible"] for line in lines)
    assert lines[20]["time"] - lines[19]["time"] >= 2 * receiver.RETRY_PAUSE
    assert "after frame 19; trying to reconnect" in messages
    assert "reconnected at frame 20" in messages
    with open_video(tmp_path / "kept.mp4") as kept:
        assert kept.times == pytest.approx([line["time"] for line in lines], abs=1e-3)
        assert np.abs(kept.picture(30).rgb() - FRAMES[30].astype(int)).mean() < 4


def test_a_stream_that_falls_silent_for_good_is_an_error_that_keeps_the_recording(
    live, stream, tmp_path, monkeypatch
):
    monkeypatch.setattr(connection, "TIMEOUT", 1)
    with serving("tcp", lambda client: client.sendall(stream) or client.recv(1)) as address:
        status, lines, messages = live(address, *BOX, "--record", str(tmp_path / "kept.mp4"))
    assert (status, messages.splitlines()[-1]) == (1, f"error: {address}: timed out")
    assert len(open_video(tmp_path / "kept.mp4")) == lines[-1]["frame"] + 1 > COUNT // 2


def test_a_file_on_a_server_is_read_once(live, stream):
    with serving("http", http(stream, f"Content-Length: {len(stream)}")) as address:
        status, lines, messages = live(address, *BOX, "--no-drop")
    assert (status, len(lines)) == (0, COUNT)
    assert "reconnect" not in messages


@pytest.mark.parametrize("ever_ready", [True, False])
def test_a_camera_that_is_not_ready_is_waited_for(live, camera, monkeypatch, ever_ready):
    def read_packets(container, stream):
        if next(readiness):
            for packet in read(container, stream):
                yield packet
                break
            else:
                return
        raise av.BlockingIOError(errno.EAGAIN, "Resource temporarily unavailable")

    read, readiness = connection.read_packets, itertools.cycle([False, False, ever_ready])
    monkeypatch.setattr(connection, "read_packets", read_packets)
    monkeypatch.setattr(connection, "TIMEOUT", 60 if ever_ready else 0.01)
    status, lines, messages = live("video=a", *BOX, "--no-drop", "--reconnect", "0")
    assert (status, len(lines)) == ((0, 5) if ever_ready else (1, 0))
    assert ever_ready or "timed out" in messages


@pytest.mark.parametrize(
    ("platform", "source", "device", "driver", "more"),
    [
        ("linux", "2", "/dev/video2", "v4l2", {"input_format": "mjpeg"}),
        ("darwin", "2", "2:none", "avfoundation", {}),
        ("win32", "video=USB Camera", "video=USB Camera", "dshow", {}),
    ],
)
def test_a_camera_is_asked_for_its_size_and_rate(
    live, camera, monkeypatch, platform, source, device, driver, more
):
    monkeypatch.setattr(connection, "sys", SimpleNamespace(platform=platform))
    options = "--size", "320x240", "--rate", "60", "--no-drop", "--reconnect", "0"
    _, lines, messages = live(source, *BOX, *options)
    assert camera[-1] == (device, driver, {"video_size": "320x240", "framerate": "60", **more})
    assert "at 320x240" in messages
    assert lines[3]["time"] == pytest.approx(3 / 60)


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("0", "--size 4000x3000", "nearest is 160x120"),
        ("0", "--size 720p", "such as 1280x720"),
        ("0", "--rate 0", "above 0"),
        ("clip.ts", "--rate 30", "not a camera"),
        ("clip.ts", "--record clip.ts", "already there"),
        ("clip.ts", "--record kept.gif", ".mp4"),
    ],
)
def test_what_cannot_be_had_is_refused(
    live, camera, stream, tmp_path, monkeypatch, source, options, cause
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(connection, "sys", SimpleNamespace(platform="linux"))
    status, lines, messages = live(source, *BOX, *options.split())
    assert (status, lines) == (1, [])
    assert cause in messages


def test_a_source_without_frames_leaves_no_recording(live, tmp_path):
    with serving("tcp", sending(b"")) as address:
        assert live(address, *BOX, "--record", str(tmp_path / "kept.mp4"))[0] == 1
    assert not list(tmp_path.glob("*.mp4"))


def test_tracking_outlasts_a_recording_that_fails(live, stream, tmp_path, monkeypatch):
    def write(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(recording, "write_mp4", write)
    status, lines, messages = live(tmp_path / "clip.ts", *BOX, "--record", str(tmp_path / "a.mp4"))
    assert (status, len(lines)) == (1, COUNT)
    assert messages.endswith("a.mp4: No space left on device\n")


def test_a_snapshot_is_the_first_frame(served, tmp_path, capsys):
    assert main(["snapshot", served, "-o", str(tmp_path / "first.png")]) == 0
    with Image.open(tmp_path / "first.png") as image:
        assert np.abs(np.asarray(image) - FRAMES[0].astype(int)).mean() < 3
    assert "160x120" in capsys.readouterr().err
    assert main(["snapshot", served, "-o", str(tmp_path / "first.txt")]) == 1

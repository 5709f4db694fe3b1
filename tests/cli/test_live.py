import json
import os
import socket
import subprocess
import sys
import threading
import time

import pytest

from keepsight.cli import main
from keepsight.pipeline.live import LiveTrackers
from tests.clips import moving_square, write_video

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
        status = main(["live", str(source), "--commands", str(tmp_path / "commands"), *options])
        output, messages = capsys.readouterr()
        return status, [json.loads(line) for line in output.splitlines()], messages

    return run


@pytest.fixture
def served(stream):
    """The address of a loopback server that sends the stream once."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)

        def send():
            with server.accept()[0] as client:
                client.sendall(stream)

        sender = threading.Thread(target=send)
        sender.start()
        yield f"tcp://127.0.0.1:{server.getsockname()[1]}"
        sender.join()


def assert_on_target(lines):
    assert [line["x"] for line in lines] == pytest.approx(
        [TRUTH[line["frame"]].x for line in lines], abs=3
    )
    assert [line["time"] for line in lines] == pytest.approx([x["frame"] / 200 for x in lines])


def test_a_loopback_stream(live, served):
    status, lines, _ = live(served, *BOX, "--no-drop")
    assert (status, [line["frame"] for line in lines]) == (0, list(range(COUNT)))
    assert_on_target(lines)


def test_falling_behind_drops_frames_keeps_true_times_and_says_so(live, served, monkeypatch):
    step = LiveTrackers.step
    monkeypatch.setattr(LiveTrackers, "step", lambda *given: time.sleep(0.015) or step(*given))
    _, lines, messages = live(served, *BOX)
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

import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx

from keepsight.cli import main
from tests.clips import moving_square, write_video


@contextmanager
def opened(clip):
    command = [sys.executable, "-m", "keepsight", "open", clip, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
                yield process, client
        finally:
            process.kill()


def test_marks_and_tracks_outlive_a_kill(tmp_path):
    frames, boxes = moving_square(10)
    clip = write_video(tmp_path / "clip.mp4", frames)
    with opened(clip) as (_, client):
        values = {"frame": 3, "box": boxes[3]}
        client.post("edit", json={"revision": 0, "action": "add", "values": values})
        while client.get("project").json()["running"]:
            pass
        before = client.get("project").json()["objects"]
    with opened(clip) as (process, client):
        after = client.get("project").json()
        assert (after["objects"], after["running"]) == (before, False)
        assert before[0]["marks"] == [[3, list(boxes[3])]]
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0


def test_a_file_that_is_no_video_gets_one_line(tmp_path, capsys):
    (tmp_path / "notes.mp4").write_text("hello")
    assert main(["open", str(tmp_path / "notes.mp4"), "--no-browser"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "notes.mp4" in line

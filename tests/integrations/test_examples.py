import ast
import runpy
import sys
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from keepsight import demo
from tests.clips import write_video

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("examples") / "beach.mp4"
    return write_video(path, list(islice(demo.frames(), 31)), options={"preset": "ultrafast"})


@pytest.fixture(scope="module")
def boxes():
    return demo.truth()["ball"].boxes


@pytest.fixture
def run(monkeypatch, capsys):
    def lines_of(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out.splitlines()

    return lines_of


def test_opencv_loop(run, clip, boxes):
    lines = run("opencv_loop.py", clip, 70, 320, 60, 60)
    found = [ast.literal_eval(line.rpartition(" ")[0]) for line in lines]
    np.testing.assert_allclose(found, boxes[1:31], atol=5)


def test_got10k_sequence(run):
    assert float(run("got10k_sequence.py")[-1].split()[-1]) > 0.8


def test_a_real_trax_client_gets_boxes_and_confidence(run, boxes):
    rows = np.array([line.split() for line in run("trax_client.py")], float)
    np.testing.assert_allclose(rows[:, :4], boxes[:10], atol=4)
    assert ((rows[:, 4] > 0.5) & (rows[:, 4] <= 1)).all()


def test_supervision_annotate(run, clip, boxes, tmp_path):
    ball, _ = ast.literal_eval(run("supervision_annotate.py", clip, tmp_path / "a.png")[-1])
    np.testing.assert_allclose(ball[:2], boxes[30, :2], atol=4)
    with Image.open(tmp_path / "a.png") as image:
        assert image.size == demo.SIZE

from itertools import islice

import numpy as np
import pandas as pd
import pytest

from keepsight import Box, demo
from keepsight.cli import main
from keepsight.video import open_video


def test_the_truth_says_where_the_ball_is_drawn():
    ball = demo.truth()["ball"]
    assert tuple(ball.boxes[0]) == demo.BOX
    assert np.count_nonzero(np.diff(ball.visible)) == 4, "hidden once, and away once"
    first, later, hidden = (frame.astype(int) for frame in islice(demo.frames(), 0, 57, 28))
    assert ball.scores[[0, 28, 56]].tolist() == [1, 1, 0]
    for frame, box in ((first, ball.boxes[0]), (later, ball.boxes[28])):
        change = np.abs(frame - hidden).max(axis=2)[:, :700]
        rows, columns = np.nonzero(change > 75)  # more than its shadow makes
        distances = np.hypot(*(np.c_[columns, rows] + 0.5 - Box(*box).centre).T)
        assert distances.max() == pytest.approx(box[2] / 2, abs=1)
        assert len(distances) > 0.5 * np.pi * (box[2] / 2) ** 2


def test_the_demo_loses_the_ball_leaves_its_twin_alone_and_finds_it_again(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    assert main(["demo"]) == 0
    said = capsys.readouterr().err
    assert "review.mp4" in said
    assert said.count("found again") == 2

    table, true = pd.read_csv("keepsight-demo/tracks.csv"), demo.truth()["ball"]
    boxes = table[["x", "y", "width", "height"]].to_numpy()
    overlaps = np.array([Box(*a).overlap(Box(*b)) for a, b in zip(boxes, true.boxes, strict=True)])
    held = (overlaps > 0.6) & table.visible
    assert held[true.scores == 1].mean() > 0.9
    assert table.visible[true.scores == 0].mean() < 0.05
    with open_video("keepsight-demo/review.mp4") as review:
        assert (len(review), review.size) == (len(table), demo.SIZE)


def test_the_demo_replaces_nobodys_file(tmp_path, capsys):
    (tmp_path / "tracks.csv").write_text("mine")
    assert main(["demo", "-o", str(tmp_path)]) == 1
    assert "tracks.csv is already there" in capsys.readouterr().err
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        ("tracks.csv", "mine")
    ]

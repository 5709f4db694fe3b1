from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import keepsight
from keepsight import Calibration, MarkedObject, Marks, save
from keepsight.core.box import Pose
from keepsight.demo.scenery import paint_ball
from keepsight.formats import motion_of
from keepsight.project.tracks import Track, Tracks
from tests.clips import write_video
from tests.results import track_of, tracks_of, with_gap

GRAVITY = 9.81


@pytest.mark.parametrize("filmed_fps", [None, 120], ids=["real time", "slow motion"])
def test_a_filmed_falling_ball_gives_gravity_within_one_percent(tmp_path, filmed_fps):
    pixels_per_metre, rate = 200, filmed_fps or 60
    wall = np.random.default_rng(1).integers(140, 190, (30, 15, 3), np.uint8)
    wall = Image.fromarray(wall).resize((240, 480), Image.Resampling.BICUBIC)
    frames = []
    for time in np.arange(0, 0.6, 1 / rate):
        picture, fall = wall.copy(), GRAVITY / 2 * time**2 * pixels_per_metre
        paint_ball(picture, Pose(60 + 0.9 * pixels_per_metre * time, 50 + fall, 40, 40))
        frames.append(np.asarray(picture))
    video = write_video(tmp_path / "fall.mp4", frames, fps=30 if filmed_fps else rate)

    axes = Calibration(1 / pixels_per_metre, "m", origin=(60, 450), y_up=True)
    marks = Marks([MarkedObject("ball", {0: (40, 30, 40, 40)})], calibration=axes, fps=filmed_fps)
    save(keepsight.track(video, marks), tmp_path / "fall.csv", "motion")

    table = pd.read_csv(tmp_path / "fall.csv")
    assert table.visible.all()
    assert table.y[0] == pytest.approx(2)
    assert 2 * np.polyfit(table.time, table.y, 2)[0] == pytest.approx(-GRAVITY, rel=0.01)
    assert np.polyfit(table.time, table.vy, 1)[0] == pytest.approx(-GRAVITY, rel=0.01)
    assert table.vx.mean() == pytest.approx(0.9, rel=0.02)


@given(st.lists(st.tuples(st.floats(0.01, 0.2), st.booleans()), min_size=1, max_size=20))
def test_velocity_is_numpys_gradient_within_each_visible_run(rows):
    steps, visible = map(np.array, zip(*rows, strict=True))
    times = np.cumsum(steps)
    x = 100 * np.sin(3 * times)
    track = track_of([(centre - 1, 0, 2, 2) for centre in x], visible=visible)
    motion = motion_of(Tracks([track], range(len(x)), times, (9, 9)), "ball")

    expected = np.full(len(x), np.nan)
    for run in np.split(np.arange(len(x)), np.flatnonzero(np.diff(visible)) + 1):
        if visible[run[0]] and len(run) > 1:
            expected[run] = np.gradient(x[run], times[run], edge_order=min(len(run) - 1, 2))
    np.testing.assert_allclose(motion.vx, expected, atol=1e-6)


def test_the_table_has_gaps_where_the_target_was_lost(tmp_path):
    save(tracks_of(with_gap()), tmp_path / "a.csv", "motion")
    lines = (tmp_path / "a.csv").read_text().splitlines()
    assert lines[0] == "frame,time,object,label,x,y,vx,vy,speed,angle,score,visible,unit"
    assert lines[5:7] == [
        "4,0.16,ball,ball,33.5,40.0,50.0,0.0,50.0,0.0,0.9,1,px",
        "5,0.2,ball,ball,,,,,,,0.1,0,px",
    ]


def test_tiny_units_wide_pixels_and_upward_axes(tmp_path):
    track = Track("cell", "cell", [(10, 20, 2, 2), (13, 12, 2, 2)], [0, 30], [1, 1], [1, 1])
    axes = Calibration(1e-7, "m", origin=(1, 101), y_up=True)
    save(tracks_of(track, fps=1, pixel_aspect=2, calibration=axes), tmp_path / "a.csv", "motion")
    row = pd.read_csv(tmp_path / "a.csv").iloc[1]
    lengths = row[["x", "y", "vx", "vy", "speed"]].to_numpy(float)
    np.testing.assert_allclose(lengths / 1e-7, [26, 88, 6, 8, 10])
    assert (row.angle, row.unit) == (-30, "m")


def test_the_plot_shows_path_speed_and_score_under_literal_names(tmp_path):
    never = track_of([[np.nan] * 4] * 15, "_never", visible=[False] * 15)
    tracks = tracks_of(
        with_gap("$\\frac$"), never, with_gap("球"), calibration=Calibration(0.1, "cm")
    )
    save(tracks, tmp_path / "a.svg")
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    texts = {e.text.strip() for e in ElementTree.parse(tmp_path / "a.svg", parser).iter() if e.text}
    assert {"x (cm)", "cm/s", "Score", "$\\frac$", "_never"} <= texts

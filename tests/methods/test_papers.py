"""In the methods as published, each part of the paper acts, and none of ours does."""

from dataclasses import replace
from functools import cache

import cv2
import pytest

from keepsight import Correlation, Marks, MeanShift
from keepsight.core.box import Pose
from keepsight.methods.meanshift.method import MultiTemplateMeanShift
from tests.scenes import STRANGER, TARGET, draw, follow, overlaps

GROWING = [Pose(120 + 3 * n, 150, 56 * 1.004**n, 48 * 1.004**n) for n in range(40)]
RETURNED = [Pose(380, 240, 64, 55)] * 12
CARRIED_ON = [Pose(120 + 3 * n, 150, 64, 55) for n in range(52, 64)]
CORRELATION = {
    "gradients": False,
    "texture": False,
    "ridge": 0.0,
    "mask": False,
    "temporal_gradients": 0.0,
    "temporal_texture": 0.0,
    "coupling": 0.0,
    "admm_rounds": 1,
    "peak_fusion": False,
    "scale": False,
    "learning_rate": 0.0,
    "update_threshold": 0.0,
    "edge_boxes": False,
}
MEAN_SHIFT = {
    "colour": False,
    "texture": False,
    "steps": 1,
    "transformed": False,
    "occluded": False,
    "relit": False,
    "learning_rate": 0.0,
    "threshold": 1.0,
    "second_templates": 0,
    "kalman": False,
    "regression": False,
    "pool": 1,
}


@cache
def frames(name):
    """The target is gone for a while. It returns far away, or where it was bound."""
    ending = [draw(pose) for pose in CARRIED_ON]
    if name == "correlation":
        ending = [draw(pose, (STRANGER, Pose(90, 260, 60, 50))) for pose in RETURNED]
    return [*map(draw, GROWING + [None] * 12), *ending]


@cache
def track(settings):
    return follow(frames(settings.name), GROWING[0].box, settings)


@pytest.mark.parametrize(
    ("paper", "ending"), [(Correlation.paper(), RETURNED), (MeanShift.paper(), CARRIED_ON)]
)
def test_it_follows_loses_and_finds_a_target_and_never_turns(paper, ending):
    sightings = track(paper)
    assert overlaps(sightings[:40], GROWING).mean() > 0.5
    assert not any(sightings[42:52])
    assert sightings[-1]
    assert sightings[-1].box.overlap(ending[-1].box) > 0.35
    assert {sighting.angle for sighting in sightings} == {0}


@pytest.mark.parametrize(("name", "value"), CORRELATION.items())
def test_each_part_of_the_coupled_filters_acts(name, value):
    assert track(replace(Correlation.paper(), **{name: value})) != track(Correlation.paper())


@pytest.mark.parametrize("prior", [0.0, 30.0])
def test_the_distance_prior_chooses_between_proposals(prior):
    home, near, far = Pose(60, 160, 40, 40), Pose(165, 160, 40, 40), Pose(400, 160, 40, 40)
    worn = cv2.addWeighted(TARGET, 0.85, STRANGER, 0.15, 0)
    pictures = [*map(draw, [home] * 3 + [None] * 3), draw(far, (worn, near))]
    last = follow(pictures, home.box, replace(Correlation.paper(), distance_prior=prior))[-1]
    assert Pose.of(last.box).distance(near if prior else far) < 15


@pytest.mark.parametrize(("name", "value"), MEAN_SHIFT.items())
def test_each_part_of_mean_shift_acts(name, value):
    assert track(replace(MeanShift.paper(), **{name: value})) != track(MeanShift.paper())


def test_second_templates_are_made_in_each_frame_of_a_loss_by_default(monkeypatch):
    used, locate = [], MultiTemplateMeanShift.locate

    def noting(method, frame, guess):
        used.append(method._second_templates)
        return locate(method, frame, guess)

    monkeypatch.setattr(MultiTemplateMeanShift, "locate", noting)
    lost = sum(not seen for seen in follow(frames("meanshift")[:52], GROWING[0].box, "meanshift"))
    assert lost - 3 <= len({id(templates) for templates in used if len(templates) == 2}) <= lost


@pytest.mark.parametrize("paper", [Correlation.paper(), MeanShift.paper()])
def test_marks_keep_it(paper):
    assert Marks.from_dict(Marks(method=paper).to_dict()).method == paper

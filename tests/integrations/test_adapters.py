import importlib
import sys

import cv2
import numpy as np
import pytest
import supervision as sv
from got10k.trackers import Tracker as Got10kBase
from PIL import Image

from keepsight import Box, Marks, Sighting, track
from keepsight.integrations.got10k import Got10kTracker
from keepsight.integrations.opencv import TrackerKeepsight
from keepsight.integrations.supervision import (
    boxes_from,
    detections_at,
    marks_from,
    to_detections,
)
from keepsight.settings import METHODS
from keepsight.tracker import Tracker
from tests.clips import moving_square, write_video
from tests.results import track_of, tracks_of, with_gap


def usual_loop(tracker, video, box):
    capture = cv2.VideoCapture(str(video))
    assert tracker.init(capture.read()[1], box) is None
    results = []
    while (frame := capture.read()[1]) is not None:
        ok, box = tracker.update(frame)
        cv2.rectangle(frame, box, (0, 255, 0), 2)  # refuses floats; and the frame is ours again
        results.append((ok, box, tracker.getTrackingScore()))
    return results


@pytest.mark.parametrize("method", METHODS)
def test_opencvs_loop_runs_with_only_the_constructor_changed(tmp_path, method):
    frames, boxes = moving_square(12)
    video = write_video(tmp_path / "a.mp4", frames)
    theirs = usual_loop(cv2.TrackerCSRT.create(), video, boxes[0])
    ours = usual_loop(TrackerKeepsight.create(method), video, boxes[0])
    for (ok, box, score), peer, true in zip(ours, theirs, boxes[1:], strict=True):
        assert [*map(type, (ok, box, score, *box))] == [*map(type, (*peer, *peer[1]))]
        assert ok
        assert score > 0.5
        assert Box(*box).overlap(true) > 0.6


@pytest.mark.parametrize("code", [cv2.COLOR_RGB2BGR, cv2.COLOR_RGB2BGRA])
def test_bgr_scores_as_rgb_does_and_a_loss_is_false_with_an_empty_box(code):
    frames, boxes = moving_square(12, hidden=range(6, 12))
    tracker, plain = TrackerKeepsight(), Tracker(frames[0], boxes[0])
    assert tracker.getTrackingScore() == -1
    with pytest.raises(RuntimeError, match="call init"):
        tracker.update(frames[0])
    tracker.init(cv2.UMat(cv2.cvtColor(frames[0], code)), boxes[0])
    for frame in frames[1:]:
        result = tracker.update(cv2.cvtColor(frame, code))
        assert tracker.getTrackingScore() == pytest.approx(plain.update(frame).score, abs=1e-3)
    assert result == (False, (0, 0, 0, 0))


def test_an_opencv_box_at_the_edge_is_safe_to_slice_with():
    frames, _ = moving_square(2, start=(0, 30), step=(0, 0))
    tracker = TrackerKeepsight()
    tracker.init(frames[0], (-4, 30, 28, 24))
    assert tracker.update(frames[1]) == (True, (0, 30, 24, 24))


@pytest.mark.parametrize("method", METHODS)
def test_got10k_gets_a_box_on_every_frame(tmp_path, method):
    frames, boxes = moving_square(10, hidden=range(7, 10))
    files = [tmp_path / f"{number}.png" for number in range(10)]
    for file, frame in zip(files, frames, strict=True):
        Image.fromarray(frame).save(file)
    tracker = Got10kTracker(method)
    found, _ = tracker.track(files, np.array(boxes[0]))
    assert isinstance(tracker, Got10kBase)
    assert (tracker.name, tracker.is_deterministic) == (f"keepsight-{method}", True)
    np.testing.assert_allclose(found[:7], boxes[:7], atol=2)
    assert (found[7:, 2:] > 0).all()


def test_detections_hold_only_what_is_visible():
    tracks = tracks_of(with_gap("a", "van"), track_of([(1, 2, 3, 4)] * 15, "b", "car"), first=100)
    both, one = detections_at(tracks, 100), detections_at(tracks, 105)
    assert both.xyxy.tolist() == [[10.5, 20, 40.5, 60], [1, 2, 4, 6]]
    assert (both.tracker_id.tolist(), both.class_id.tolist()) == ([1, 2], [1, 0])
    assert (one.tracker_id.tolist(), one["name"].tolist(), one.confidence[0]) == ([2], ["b"], 0.9)
    assert len(detections_at(tracks_of(with_gap()), 5)) == 0
    with pytest.raises(ValueError, match="frame 99 was not tracked"):
        detections_at(tracks, 99)

    seen, lost = (Sighting(Box(1, 2, 3, 4), (), 0, 0.7, visible) for visible in (True, False))
    detections = to_detections({5: lost, 8: seen})
    assert (detections.tracker_id.tolist(), boxes_from(detections)) == ([8], [seen.box])
    assert to_detections({5: lost}).xyxy.shape == (0, 4)


def test_detections_become_marks():
    tracks = tracks_of(with_gap("a", "van"))
    (van,) = marks_from({frame: detections_at(tracks, frame) for frame in (0, 5, 10)}).objects
    assert (van.name, van.label) == ("1", "van")
    assert van.marks == {0: (10.5, 20, 30, 40), 10: (30.5, 20, 30, 40)}

    plain = sv.Detections(np.array([[1, 2, 5, 9], [0, 0, 4, 4]]), class_id=np.array([3, 3]))
    assert [(o.name, o.label) for o in marks_from({7: plain}).objects] == [
        ("1", "class 3"),
        ("2", "class 3"),
    ]
    with pytest.raises(ValueError, match="no tracker_id"):
        marks_from({0: plain, 9: plain})


@pytest.mark.parametrize(
    ("integration", "module", "package"),
    [("got10k", "got10k.trackers", "got10k"), ("vot", "trax", "vot-trax"), ("supervision",) * 3],
)
def test_a_missing_package_is_named(monkeypatch, integration, module, package):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, f"keepsight.integrations.{integration}", raising=False)
    with pytest.raises(ImportError, match=f"pip install {package}$"):
        importlib.import_module(f"keepsight.integrations.{integration}")


def detected(ids, **fields):
    boxes = np.array([[10 * place, 0, 10 * place + 5, 5] for place in range(len(ids))])
    return sv.Detections(boxes, tracker_id=np.array(ids), **fields)


def test_unconfirmed_detections_are_not_one_object():
    marks = marks_from({0: detected([-1, -1]), 1: detected([0, -1]), 2: detected([0, -1, 5])})
    assert {each.name: list(each.marks) for each in marks.objects} == {"0": [1, 2], "5": [2]}
    assert [each.name for each in marks_from({0: detected([-1, 3, -1])}).objects] == ["4", "3", "5"]
    with pytest.raises(ValueError, match="every tracker_id is -1"):
        marks_from({0: detected([-1]), 1: detected([-1])})


def test_detections_get_their_detectors_ids():
    objects = with_gap("0", "person"), with_gap("7", "car"), with_gap("2", "added")
    found = detections_at(tracks_of(*objects, class_ids={"person": 0, "car": 2}), 0)
    assert (found.tracker_id.tolist(), found.class_id.tolist()) == ([0, 7, 2], [0, 2, 3])


@pytest.mark.parametrize("data", [{}, {"class_name": np.array(["person", "car"])}])
def test_class_ids_survive_a_round_trip(tmp_path, data):
    video = write_video(tmp_path / "a.mp4", moving_square(2)[0])
    found = detected([4, 9], class_id=np.array([0, 2]), data=data)
    marks_from({0: found}).save(tmp_path / "marks.json")
    tracks = track(video, Marks.load(tmp_path / "marks.json"))
    assert detections_at(tracks, 0).class_id.tolist() == [0, 2]

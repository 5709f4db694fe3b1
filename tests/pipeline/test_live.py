import pytest

from keepsight import Box
from keepsight.core.frame import Frame
from keepsight.pipeline.live import HISTORY_FRAMES, Command, LiveTrackers
from keepsight.settings import Correlation, MeanShift
from tests.clips import moving_square

FRAMES, TRUTH = moving_square(40)


def show(trackers, number, picture=None):
    frame = Frame.of(FRAMES[number if picture is None else picture])
    return {name: sighting for name, _, sighting in trackers.step(number, number / 25, frame)}


@pytest.mark.parametrize("known", [False, True])
@pytest.mark.parametrize("method", [Correlation(), MeanShift()], ids=lambda method: method.name)
def test_a_late_box_is_put_on_its_own_frame_and_carried_to_the_present(method, known):
    trackers = LiveTrackers(method)
    if known:
        trackers.commands.put(Command("a", Box(120, 5, 20, 20)))
    for number in range(25):
        show(trackers, number)
    trackers.commands.put(Command("a", TRUTH[5], frame=5))
    for number in range(25, len(FRAMES)):
        sighting = show(trackers, number)["a"]
        assert sighting.score > 0.8
        assert sighting.box == pytest.approx(TRUTH[number], abs=1.5)


def test_a_box_older_than_the_kept_frames_is_ignored(caplog):
    trackers = LiveTrackers(Correlation())
    for number in range(HISTORY_FRAMES + 5):
        show(trackers, number, 0)
    trackers.commands.put(Command("a", TRUTH[0], frame=0))
    assert show(trackers, HISTORY_FRAMES + 5, 0) == {}
    assert "frame 0 is too old" in caplog.text


@pytest.mark.parametrize(
    "line",
    [
        "[]",
        '{"object": "a"}',
        '{"object": "a", "box": [1, 2, 3]}',
        '{"object": "a", "box": [1, 2, 3, 4], "gone": true}',
        '{"object": "a", "box": [1, 2, 3, 4], "frame": "5"}',
        '{"object": "a", "box": [1, 2, 3, 4], "frame": []}',
        '{"object": "a", "box": [1, 2, 3, 4], "frame": [5]}',
        '{"object": "a", "box": [1, 2, 3, 4], "label": 3}',
        '{"object": "a", "box": [1, 2, 3, 4], "box": [5, 6, 7, 8]}',
        '{"object": "a", "box": [1, 2, 3, 4], "frame": true}',
        '{"object": null, "box": [1, 2, 3, 4]}',
    ],
)
def test_a_bad_command_is_refused(line):
    with pytest.raises(ValueError, match=r"box|frame|label|name|entries"):
        Command.parse(line)

import pickle

import numpy as np
import pandas as pd
import pytest

from keepsight.project.tracks import Tracks
from tests.results import track_of, tracks_of, with_gap


def test_columns_go_straight_into_pandas():
    tracks = tracks_of(with_gap("a", "car"), track_of([(1, 2, 3, 4)] * 15, "b", "car"), first=100)
    table = pd.DataFrame(tracks.columns())
    assert len(table) == 30
    assert table.iloc[2].tolist() == [101, 4.04, "a", "car", 12.5, 20, 30, 40, 0, 0.9, True]
    assert table.iloc[3].tolist() == [101, 4.04, "b", "car", 1, 2, 3, 4, 0, 0.9, True]
    assert table[~table.visible].frame.tolist() == [105, 106, 107, 108, 109]
    assert tracks.labels == ["car"]
    assert (tracks.frame_count, tracks.frame_rate) == (115, 25)


def test_tracks_compare_by_value_and_can_be_pickled():
    tracks = tracks_of(track_of([(1, 2, 3, 4), [np.nan] * 4], visible=[1, 0]))
    copy = pickle.loads(pickle.dumps(tracks))
    assert copy == tracks
    copy["ball"].boxes[0, 0] += 0.001
    assert copy != tracks


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: tracks_of(with_gap(), with_gap()), "2 objects are named 'ball'"),
        (lambda: Tracks([with_gap()], [0], [0], (9, 9)), "equally long"),
        (lambda: Tracks([], [1, 1], [0, 1], (9, 9)), "must rise"),
        (lambda: track_of([(1, 2, 3)]), "needs shapes"),
        (lambda: track_of([(1, 2, 3, np.nan)]), "no finite box"),
        (lambda: with_gap("a\nb"), "line break"),
    ],
)
def test_inconsistent_tracks_are_refused(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()

"""A Label Studio task, with a `videorectangle` prediction for each object."""

import json
import logging
from collections.abc import Iterator

import numpy as np

from keepsight.formats.rows import blocks, edges_within, fill, has_area, rounded, run_ends
from keepsight.project.tracks import Track, Tracks

_ITEM = ',\n{"frame":%d,"enabled":%s,"x":%s,"y":%s,"width":%s,"height":%s,"rotation":0,"time":%s}'


def labelstudio_text(tracks: Tracks) -> Iterator[str]:
    rate = tracks.frame_rate
    steps = np.diff(tracks.times) / np.diff(tracks.frames)
    if len(steps) and np.abs(np.cumsum(steps / steps.mean() - 1)).max() > 0.5:
        logging.getLogger("keepsight").warning(
            "The frame rate varies, and Label Studio counts frames at a constant rate: "
            "boxes will be out of step unless the video is retimed to %g frames a second.",
            rate,
        )
    data = {"video": tracks.video.name if tracks.video else "", "fps": rate}
    yield f'[{{"data":{json.dumps(data)},"predictions":[{{"model_version":"keepsight","result":['
    separator = ""
    for number, track in enumerate(tracks.values(), 1):
        items = _sequence(tracks, track, rate)
        if first := next(items, None):
            yield (
                f'{separator}\n{{"id":"object{number}","from_name":"box","to_name":"video",'
                f'"type":"videorectangle","meta":{json.dumps({"text": [track.name]})},'
                f'"value":{{"framesCount":{tracks.frame_count},'
                f'"duration":{round(tracks.frame_count / rate, 6)},'
                f'"labels":{json.dumps([track.label])},"sequence":[{first.removeprefix(",")}'
            )
            yield from items
            yield "]}}"
            separator = ","
    yield "\n]}]}]\n"


def _sequence(tracks: Tracks, track: Track, rate: float) -> Iterator[str]:
    edges = edges_within(track.boxes, tracks.frame_size)
    shown = track.visible & has_area(edges)
    frames, last, edges = tracks.frames[shown] + 1, run_ends(shown)[shown], edges[shown]
    percents = (100 * edges).round(5)
    percents[:, 2:] -= percents[:, :2]
    for block in blocks(len(frames)):
        yield fill(
            _ITEM,
            frames[block].tolist(),
            np.where(last[block], "false", "true").tolist(),
            *(rounded(column, 5) for column in percents[block].T),
            rounded(frames[block] / rate, 6),
        )

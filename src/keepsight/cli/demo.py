"""`keepsight demo`: track a generated clip, and say where the results are."""

import shlex
from pathlib import Path
from time import perf_counter
from typing import Annotated

import numpy as np
import typer

from keepsight.cli.console import progress, say
from keepsight.formats import save
from keepsight.formats.outputs import Output, tidy_around
from keepsight.project.tracks import Tracks

FILES = ("beach.mp4", "tracks.csv", "review.mp4")


def demo(
    folder: Annotated[
        Path, typer.Option("--output", "-o", help="The folder for the clip and the results.")
    ] = Path("keepsight-demo"),
) -> None:
    """Track a ball through a generated clip; write the table and the review video."""
    from keepsight.demo import BOX, truth, write_clip
    from keepsight.pipeline import track
    from keepsight.video.review import render

    outputs = [Output(folder / name, "the demo") for name in FILES]
    for output in outputs:
        output.check()
    tidy_around(outputs)
    clip, table, review = outputs
    say("Filming a ball that rolls under a parasol, leaves its twin behind, and comes back...")
    with clip.write() as draft:
        write_clip(draft)
    true = truth()
    began = perf_counter()
    with progress("Tracking", len(true.frames)) as report:
        tracks = track(clip.path, {"ball": BOX}, progress=lambda done, _: report(done))
    say(f"Tracked {len(tracks.frames)} frames from one box in {perf_counter() - began:.1f} s:")
    for line in _story(tracks, true):
        say(f"  {line}")
    with table.write() as draft:
        save(tracks, draft)
    with progress("Rendering", len(tracks.frames)) as report, review.write() as draft:
        render(tracks, draft, progress=report)
    say(f"\nWatch:  {review.path}\nRead:   {table.path}", "bold")
    say(f"Draw your own box:  {shlex.join(['keepsight', 'open', str(clip.path)])}")


def _story(tracks: Tracks, true: Tracks) -> list[str]:
    """When the ball was lost and found, and how near the truth its boxes were."""
    ball = tracks["ball"]
    lines = [
        f"{tracks.times[frame]:.1f} s  {'found again' if ball.visible[frame] else 'lost'}"
        for frame in np.flatnonzero(np.diff(ball.visible)) + 1
    ]
    errors = np.hypot(*(ball.centres - true["ball"].centres)[ball.visible].T)
    return [*lines, f"Mean distance from the true centre, while visible: {errors.mean():.1f} px"]

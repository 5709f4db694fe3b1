"""`keepsight live`: follow objects on a camera, a stream or a pipe."""

import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from keepsight.cli.console import say, stop_on_interrupt
from keepsight.cli.options import Boxes, Fps, Labels, Method, parse_objects
from keepsight.formats.jsonl import json_line
from keepsight.project.marks import Marks
from keepsight.settings import parse_settings

if TYPE_CHECKING:
    from keepsight.pipeline.live import LiveTrackers
    from keepsight.video.live import Arrival

STANDARD_INPUT = 0


def live(
    source: Annotated[
        str, typer.Argument(help="A camera's number, a URL, a named pipe, or - for standard input.")
    ],
    boxes: Boxes = None,
    labels: Labels = None,
    commands: Annotated[
        Path | None,
        typer.Option(
            help="A named pipe or file of JSON lines with new boxes; by default standard input."
        ),
    ] = None,
    method: Method = None,
    fps: Fps = None,
    drop: Annotated[bool, typer.Option(help="Drop old frames when tracking falls behind.")] = True,
) -> None:
    """Follow objects as frames arrive, and print a JSON line for each frame and object."""
    from keepsight.pipeline.live import Command, LiveTrackers
    from keepsight.pipeline.runner import warm_up
    from keepsight.video.live import LiveSource

    objects = parse_objects(boxes or [], labels or [], 0)
    marks = Marks(objects, parse_settings(method or "correlation"), fps=fps)
    if source == "-" and not (boxes or commands):
        raise ValueError("give --box or --commands: standard input already carries the video")
    trackers = LiveTrackers(marks.method)
    for marked in objects:
        trackers.commands.put(Command(marked.name, marked.marks[0], marked.label, 0))
    if commands and not commands.is_fifo():
        _read_commands(commands, trackers)
    elif commands or source != "-":
        threading.Thread(target=_listen, args=(commands, trackers), daemon=True).start()
    warm_up(marks.method)

    feed, count = LiveSource(source, marks.fps, drop=drop), 0
    with stop_on_interrupt() as stop:
        for count, arrival in enumerate(feed.arrivals(stop), 1):
            if count == 1:
                width, height = arrival.picture.display.size
                marks.check(source, (width, height))
                say(f"Reading {feed.name} at {width}x{height}. Ctrl-C stops.")
            print_lines(trackers, arrival, sys.stdout)
    say(f"Tracked {count:,} frames and dropped {feed.dropped:,}.")


def print_lines(trackers: "LiveTrackers", arrival: "Arrival", out: TextIO) -> None:
    picture, time, _ = arrival
    for name, label, sighting in trackers.step(picture.index, time, picture.frame):
        out.write(json_line(picture.index, time, name, label, sighting))
        out.flush()


def _listen(pipe: Path | None, trackers: "LiveTrackers") -> None:
    """Read commands from standard input, or from each writer to a named pipe in turn."""
    _read_commands(pipe or STANDARD_INPUT, trackers)
    while pipe and pipe.is_fifo():
        _read_commands(pipe, trackers)


def _read_commands(file: Path | int, trackers: "LiveTrackers") -> None:
    from keepsight.pipeline.live import Command

    # Not sys.stdin: Python cannot exit while a thread waits in it.
    with open(
        file, encoding="utf-8-sig", errors="replace", closefd=file != STANDARD_INPUT
    ) as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    trackers.commands.put(Command.parse(line))
            except ValueError as error:
                say(f"warning: command {number} is ignored: {error}", "yellow")

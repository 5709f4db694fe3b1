"""`keepsight live`: follow objects on a camera, a stream or a pipe."""

import math
import re
import sys
import threading
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from keepsight.cli.console import say, stop_on_interrupt
from keepsight.cli.options import Boxes, Fps, Labels, Method, parse_objects
from keepsight.core.atomic import check_destination
from keepsight.formats.jsonl import json_line
from keepsight.project.marks import Marks
from keepsight.settings import parse_settings

if TYPE_CHECKING:
    from keepsight.pipeline.live import LiveTrackers
    from keepsight.video.connection import Address
    from keepsight.video.receiver import Arrival

STANDARD_INPUT = 0

Source = Annotated[
    str, typer.Argument(help="A camera's number, a URL, a named pipe, or - for standard input.")
]
Size = Annotated[
    str | None, typer.Option(metavar="WxH", help="The size to ask a camera for, such as 1280x720.")
]
Rate = Annotated[
    float | None, typer.Option(metavar="FPS", help="The frames a second to ask a camera for.")
]


def live(
    source: Source,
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
    size: Size = None,
    rate: Rate = None,
    reconnect: Annotated[
        float,
        typer.Option(
            min=0, metavar="SECONDS", help="How long to try again after a break; inf is for ever."
        ),
    ] = 30,
    record: Annotated[
        Path | None, typer.Option(metavar="OUT.mp4", help="Also keep every frame in a video.")
    ] = None,
) -> None:
    """Follow objects as frames arrive, and print a JSON line for each frame and object."""
    from keepsight.pipeline.live import Command, LiveTrackers
    from keepsight.pipeline.runner import warm_up
    from keepsight.video.encode import check_mp4_name
    from keepsight.video.live import LiveSource
    from keepsight.video.receiver import Receiver
    from keepsight.video.recording import recording

    address = parse_address(source, size, rate)
    if record:
        if record.exists():
            raise ValueError(f"{record} is already there; a recording replaces nothing")
        check_destination(record)
        check_mp4_name(record)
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

    count, recorder = 0, recording(record) if record else nullcontext(lambda arrival: None)
    with stop_on_interrupt() as stop, recorder as keep:
        feed = LiveSource(Receiver(address, marks.fps, reconnect), drop=drop, record=keep)
        with closing(feed.arrivals(stop)) as arrivals:
            for count, arrival in enumerate(arrivals, 1):
                if count == 1:
                    width, height = arrival.picture.display.size
                    marks.check(source, (width, height))
                    say(f"Reading {feed.name} at {width}x{height}. Ctrl-C stops.")
                print_lines(trackers, arrival, sys.stdout)
    say(f"Tracked {count:,} frames and dropped {feed.dropped:,}.")


def parse_address(source: str, size: str | None, rate: float | None) -> "Address":
    from keepsight.video.connection import Address

    sides = re.fullmatch(r"([1-9]\d*)x([1-9]\d*)", (size or "").strip().lower())
    if size is not None and not sides:
        raise ValueError(f"--size {size!r}: expected a width and a height, such as 1280x720")
    if rate is not None and not 0 < rate < math.inf:
        raise ValueError(f"--rate {rate:g}: expected a number of frames a second above 0")
    return Address(source, (int(sides[1]), int(sides[2])) if sides else None, rate)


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

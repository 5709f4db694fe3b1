"""`keepsight snapshot`: save a source's first picture, so that a box can be chosen on it."""

import threading
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from keepsight.cli.console import say
from keepsight.cli.live import Rate, Size, Source, parse_address
from keepsight.core.atomic import atomic_write

SUFFIXES = (".png", ".jpg", ".jpeg")


def snapshot(
    source: Source,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT.png", help="A PNG or JPEG file.")
    ],
    size: Size = None,
    rate: Rate = None,
) -> None:
    """Save the first frame of a camera or a stream, to choose a box on."""
    from keepsight.formats.outputs import check_named_file
    from keepsight.video.receiver import Receiver

    address = parse_address(source, size, rate)
    check_named_file(output, source if address.is_file else None)
    if output.suffix.lower() not in SUFFIXES:
        raise ValueError(f"{output}: end the picture's name in .png or .jpg")
    with closing(Receiver(address).arrivals(threading.Event())) as arrivals:
        image = next(arrivals).picture.image()
    with atomic_write(output) as draft:
        image.save(draft)
    say(f"Wrote {output}: the first frame of {address.name}, at {image.width}x{image.height}")

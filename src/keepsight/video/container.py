"""Open a file with FFmpeg, and read what can be read of its video stream."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import av
from av.container import InputContainer
from av.stream import Discard, Disposition

from keepsight.stamp import IMAGE_SUFFIXES

TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg would draw these as a terminal does

Packet: TypeAlias = "av.Packet[av.VideoStream]"


def open_input(address: str, options: dict[str, str], **more: Any) -> InputContainer:
    """Whatever FFmpeg finds at this address, even if its tags are not UTF-8."""
    if av.__version__.startswith("18."):  # the last for Python 3.11; later ones need no telling
        more["metadata_errors"] = "replace"
    container: InputContainer = av.open(address, "r", container_options=options, **more)
    return container


def open_container(path: Path) -> InputContainer:
    """Open exactly this file: its name is never taken for a protocol or a numbered pattern."""
    with path.open("rb") as file:
        head = file.read(8)
    if not head:
        raise ValueError(f"{path}: the file is empty")
    like_pattern = "%" in str(path) and path.suffix.lower() in IMAGE_SUFFIXES
    options = {"pattern_type": "none"} if like_pattern else {}  # PyAV warns of an unused option
    try:
        return open_input(f"file:{path}", options)
    except av.FFmpegError:
        if head.endswith(b"ftyp"):
            raise ValueError(f"{path}: the file is cut off or damaged, and has no index") from None
        raise ValueError(f"{path}: not a video, or one in an unknown format") from None


def video_stream(container: InputContainer, name: object) -> av.VideoStream:
    """The container's moving picture. Its other streams are no longer read."""
    if container.format.name in TEXT_FORMATS:
        raise ValueError(f"{name}: this is text, not a video")
    streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not streams:
        holds = "sound but no video" if container.streams.audio else "no video"
        raise ValueError(f"{name}: it holds {holds}")
    stream = max(streams, key=lambda stream: bool(stream.disposition & Disposition.default))
    if stream.codec_context is None:
        raise ValueError(f"{name}: there is no decoder for its video")
    for other in container.streams:
        if other is not stream:
            other.discard = Discard.all
    return stream


@contextmanager
def open_stream(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    with open_container(path) as container:
        yield container, video_stream(container, path)


def read_packets(container: InputContainer, stream: av.VideoStream) -> Iterator[Packet]:
    """The stream's packets, as far as the container makes sense."""
    with suppress(av.InvalidDataError):
        yield from (packet for packet in container.demux(stream) if packet.size)


def decode_packets(stream: av.VideoStream, packets: Iterable[Packet]) -> Iterator[av.VideoFrame]:
    """Decode to the end, passing over packets that the decoder refuses."""
    for packet in chain(packets, [None]):
        try:
            yield from stream.decode(packet)
        except av.FFmpegError as error:
            if isinstance(error, MemoryError):  # no fault of the packet's
                raise

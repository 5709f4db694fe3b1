"""Which packet holds which frame, and when it is shown.

Timestamps alone cannot name a frame: they may be missing (raw H.264), in decoding order (AVI),
repeated, or start again (joined MPEG-TS). So packets are counted, and each is stamped with its
count before it is decoded. The decoder hands the stamp on to the frame, however it reorders them.
"""

import itertools
import logging
import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.packet import PacketSideData
from numpy.typing import NDArray

from keepsight.video.container import Packet, decode_packets, open_stream, read_packets
from keepsight.video.source import DEFAULT_FPS

PROBED_FRAMES = 6  # decoded to confirm that the timestamps give the order of showing
MAX_REORDER = 32  # no codec shows a frame further than this from its place in the file
DECODING_ORDER_FORMATS = {"avi", "asf"}

log = logging.getLogger("keepsight")


class Keyframe(NamedTuple):
    packet: int
    position: int
    timestamp: int


@dataclass(frozen=True)
class Index:
    """The frames of a file.

    Attributes:
        times: Seconds from 0, for each frame.
        frame_of: For each packet its frame, or -1 if it shows none.
        keyframes: Where decoding can start, in order.
        key_frames: The frame of each keyframe.
        landmarks: The count of each keyframe's packet, by `fingerprint`, to tell where a seek led.
        palettes: By count, the palette that a packet brings for itself and those after it.
    """

    times: NDArray[np.float64]
    frame_of: NDArray[np.int64]
    keyframes: list[Keyframe]
    key_frames: NDArray[np.int64]
    landmarks: dict[tuple[int | None, int], int]
    palettes: dict[int, PacketSideData]

    def keyframes_up_to(self, frame: int) -> int:
        return int(np.searchsorted(self.key_frames, frame, "right"))


def fingerprint(packet: Packet) -> tuple[int | None, int]:
    return packet.pos, packet.size


def stamped(packets: Iterable[Packet], counts: Iterable[int]) -> Iterator[Packet]:
    for count, packet in zip(counts, packets, strict=False):
        packet.pts = count
        yield packet


def build_index(path: Path) -> Index:
    """Read through the file's packets. They are decoded only if their timestamps will not do."""
    stamps, hidden = array("d"), []
    keyframes, landmarks, palettes = [], {}, {}
    with open_stream(path) as (container, stream):
        in_decoding_order = container.format.name in DECODING_ORDER_FORMATS
        for count, packet in enumerate(read_packets(container, stream)):
            stamp = packet.dts if in_decoding_order else packet.pts
            stamps.append(np.nan if stamp is None else stamp)
            if packet.is_discard:
                hidden.append(count)
            if packet.has_sidedata("palette"):
                palettes[count] = packet.get_sidedata("palette")
            if packet.is_keyframe and packet.pos is not None:
                keyframes.append(Keyframe(count, packet.pos, packet.pts or 0))
                landmarks[fingerprint(packet)] = count
        seconds = np.array(stamps) * float(stream.time_base or 1)
        misleading = in_decoding_order and stream.codec_context.has_b_frames
        step = 1 / float(stream.guessed_rate or DEFAULT_FPS)
        cut_off = _is_cut_off(container, stream, seconds, step)

    order = None if misleading else _order_by_time(seconds, hidden, _decoded(path, PROBED_FRAMES))
    if order is None:
        log.info("%s: its timestamps do not number its frames, so decoding it once first", path)
        order = np.array(_decoded(path))
    times = _rising(np.sort(seconds[order]) if in_decoding_order else seconds[order], step)
    if unread := np.setdiff1d(np.arange(order[0]), [*hidden, *order[:MAX_REORDER]]).size:
        log.warning("%s: its first %d frames cannot be read, and are not counted", path, unread)
    if cut_off:
        log.warning(
            "%s: the file is cut off after frame %d (%.2f s)", path, len(times) - 1, times[-1]
        )

    frame_of = np.full(len(stamps), -1)
    frame_of[order] = np.arange(len(order))
    keyframes = [keyframe for keyframe in keyframes if frame_of[keyframe.packet] >= 0]
    key_frames = frame_of[[keyframe.packet for keyframe in keyframes]]
    return Index(times, frame_of, keyframes, key_frames, landmarks, palettes)


def _is_cut_off(
    container: InputContainer, stream: av.VideoStream, seconds: NDArray[np.float64], step: float
) -> bool:
    """Whether the header promises more than the packets, shown at these `seconds`, hold."""
    if stream.frames and "mp4" in container.format.name:
        return len(seconds) < len(stream.index_entries)
    promised = stream.frames * float(stream.time_base or 0) if container.format.name == "avi" else 0
    if clock := re.fullmatch(r"(\d+):(\d+):([\d.]+)", stream.metadata.get("DURATION", "")):
        promised = 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3])
    elif len(container.streams) == 1 and "matroska" in container.format.name:
        promised = (container.duration or 0) / av.time_base
    longest_step = np.diff(np.sort(seconds)).max(initial=step)
    return bool(promised > seconds.max() + 3 * longest_step)


def _decoded(path: Path, limit: int | None = None) -> list[int]:
    """The packets whose frames come out of the decoder, in that order."""
    with open_stream(path) as (container, stream):
        stream.codec_context.options = {"skip_loop_filter": "all"}  # nobody sees these pixels
        frames = decode_packets(stream, stamped(read_packets(container, stream), itertools.count()))
        counts = (frame.pts for frame in itertools.islice(frames, limit) if frame.pts is not None)
        return list(dict.fromkeys(counts))


def _order_by_time(
    seconds: NDArray[np.float64], hidden: list[int], probed: list[int]
) -> NDArray[np.int64] | None:
    """The packets in the order of their timestamps, if that is the order of showing."""
    order = np.argsort(seconds, kind="stable")
    if not probed or np.abs(order - np.arange(len(order))).max() > MAX_REORDER:
        return None
    order = order[~np.isin(order, hidden) & ~(seconds[order] < seconds[probed[0]])]
    # A frame or two may be damaged. Where each field has its own packet, half go missing.
    shown = [packet for packet in order[: len(probed) + 2].tolist() if packet in probed]
    return order if shown == probed and (np.diff(seconds[order]) > 0).all() else None


def _rising(seconds: NDArray[np.float64], step: float) -> NDArray[np.float64]:
    """Times from 0, with a usual `step` wherever the clock is missing or goes back."""
    steps = np.diff(seconds)
    steps[steps == 0] = 1e-6
    steps[~(steps > 0)] = step
    return np.concatenate([[0.0], np.cumsum(steps)]).round(6)

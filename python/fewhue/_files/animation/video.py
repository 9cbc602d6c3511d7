"""Reading a video file one frame at a time, through PyAV."""

import io
import math
import os
import struct
from collections.abc import Generator, Iterator
from contextlib import nullcontext
from importlib import import_module
from typing import Any

from PIL import Image

from ..base.source import check_size
from ..image.read import Picture

_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".y4m")
# None of these is a playlist, and with no protocol allowed nothing else can be opened.
_ONLY = {"format_whitelist": "mov,matroska,avi,yuv4mpegpipe", "protocol_whitelist": "none"}
_HDR_TRANSFERS = (16, 18)  # PQ and HLG, as H.273 numbers them.
_UNTAGGED = 2
_MOST_MISSING = 1.0  # Seconds short of the stated length. Less would refuse loose headers.


def is_video(source: object) -> bool:
    if isinstance(source, io.BufferedReader):
        return source.peek(9).startswith(b"YUV4MPEG2")
    return isinstance(source, str | os.PathLike) and str(source).lower().endswith(_SUFFIXES)


def read_video(
    path: Any, fps: float | None, width: int | None, clip: tuple[float, float], max_pixels: int
) -> Generator[tuple[Picture, float]]:
    """Yield upright frames with their milliseconds. Dropped frames are never converted."""
    if piped := isinstance(source := path, io.BufferedReader):
        path = "the Y4M stream"
    try:
        av = import_module("av")
    except ImportError:
        raise ValueError(f"{path} is a video, which needs: pip install 'fewhue[video]'") from None
    try:
        with (
            nullcontext(source) if piped else open(path, "rb") as file,
            av.open(file, container_options=_ONLY) as container,
        ):
            if (stream := container.streams.best("video")) is None:
                raise ValueError(f"{path} holds no video")
            check_size((stream.width, stream.height), max_pixels)
            stream.thread_type = "AUTO"
            aspect = stream.sample_aspect_ratio or 1
            origin = None
            if clip[0] and container.format.name.startswith(("mov", "matroska")):
                first = next(container.decode(stream), None)
                origin = first.time if first else 0
                container.seek(int((origin + clip[0]) / stream.time_base), stream=stream)
            for frame, seconds in _chosen(_decoded(container, stream, path), origin, fps, *clip):
                if frame.color_trc in _HDR_TRANSFERS:
                    raise ValueError(f"{path} is HDR video; convert it to SDR first")
                yield Picture(_upright(frame, aspect, width, max_pixels)), 1000 * seconds
    except av.FFmpegError as error:
        raise ValueError(f"{path} cannot be read as a video: {error.strerror}") from error


def _decoded(container: Any, stream: Any, name: Any) -> Iterator[Any]:
    reached = 0.0  # by any stream, as the sound may outlast the picture
    for packet in container.demux():
        if (time := packet.dts if packet.pts is None else packet.pts) is not None:
            reached = max(reached, float((time + (packet.duration or 0)) * packet.time_base))
        if packet.stream is stream:
            yield from packet.decode()
    if reached + _MOST_MISSING < (stated := (container.duration or 0) / 1e6):
        raise ValueError(f"{name} is cut short: it holds {reached:.1f} of {stated:.1f} seconds")


def _chosen(
    frames: Any, origin: float | None, fps: float | None, begin: float, end: float
) -> Iterator[Any]:
    """Yield the frames on screen at the ticks of `fps`, or all, with their seconds."""
    held, since, until = None, begin, begin
    for frame, following in _with_next(frames):
        origin = frame.time if origin is None else origin
        own = float(frame.duration * frame.time_base)
        shown = max(frame.time - origin, begin)
        until = min((following.time if following else frame.time + own) - origin, end)
        if fps:  # The millisecond allows for containers that round their times.
            shown = begin + max(math.ceil((shown - begin - 1e-3) * fps), 0) / fps
        if shown < until - 1e-3:
            if held:
                yield held, shown - since
            held, since = frame, shown
        if until >= end:
            break
    if held is None:
        raise ValueError(f"the video has no frames from {begin:g} seconds on")
    yield held, until - since


def _with_next(frames: Iterator[Any]) -> Iterator[Any]:
    frame = next(frames, None)
    while frame:
        yield frame, (frame := next(frames, None))


def _upright(frame: Any, aspect: float, width: int | None, max_pixels: int) -> Image.Image:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix)) if matrix else (1, 0, 0, 0, 1)
    turned = abs(b) > abs(a)
    natural = (float(frame.width * aspect), frame.height)
    size = [max(round(side * (width / natural[turned] if width else 1)), 1) for side in natural]
    check_size((size[0], size[1]), max_pixels)
    is_hd = frame.colorspace == _UNTAGGED and (frame.width >= 1280 or frame.height > 576)
    rgba = frame.reformat(
        *size, "rgba", src_colorspace="ITU709" if is_hd else None, interpolation="BICUBIC"
    ).planes[0]
    image = Image.frombytes("RGBA", (size[0], size[1]), rgba, "raw", "RGBA", rgba.line_size)
    if turned:
        image = image.transpose(Image.Transpose.TRANSPOSE)
    if (c if turned else a) < 0:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM) if (b if turned else d) < 0 else image

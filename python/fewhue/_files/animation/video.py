"""Reading a video one frame at a time, through PyAV."""

import itertools
import math
import os
import re
import shutil
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from importlib import import_module
from tempfile import TemporaryFile
from typing import Any

from ..base.source import DecodeError, binary_file, check_size, decoding, name_of
from ..image.read import Picture
from .read import check_length
from .timing import chosen
from .video_pixels import Converter

# How files start, by FFmpeg's name for their reader. It is never left to guess one.
_SIGNATURES = {
    "mov": rb"....(ftyp(?!avi[fs]|hei|hev|m[is]f1|crx)|moov|mdat|wide|free)",  # not the photos
    "matroska": rb"\x1aE\xdf\xa3",
    "avi": rb"RIFF....AVI ",
    "yuv4mpegpipe": rb"YUV4MPEG2",
    "mpegts": rb"(?!GIF8)(G.{187}){4}|(....G[@\0\x1f].{186})(....G.{187}){3}",
    "mpeg": rb"\0\0\x01\xba",
    "flv": rb"FLV\x01",
    "asf": rb"0&\xb2u",
    "ogg": rb"OggS",
    "playlist": rb"#EXTM3U|ffconcat",
}
_HEAD_BYTES = 768
_MOST_MISSING = 1.0  # Seconds short of the stated length. Less would refuse loose headers.
_MOST_REORDERED = 16  # So many frames before a key frame may need the key frame before it.
_SLIVER = 1e-4  # Seconds of a frame that only rounding leaves inside a clip.
_LIBVPX = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own decoders drop WebM's alpha.


def video_format(source: Any) -> str | None:
    """Tell a video by its first bytes. A pipe is not consumed, and needs `peek` to be told."""
    head = b""
    if isinstance(source, bytes | bytearray | memoryview):
        head = bytes(source[:_HEAD_BYTES]) if memoryview(source).ndim == 1 else b""
    elif _is_pipe(source):
        head = source.peek(_HEAD_BYTES) if hasattr(source, "peek") else b""
    elif hasattr(source, "read") or (
        isinstance(source, str | os.PathLike) and os.path.isfile(source)
    ):
        with binary_file(source) as file:
            file.seek(0)
            head = file.read(_HEAD_BYTES)
    return next((name for name, start in _SIGNATURES.items() if re.match(start, head, re.S)), None)


def _is_pipe(source: Any) -> bool:
    return hasattr(source, "seekable") and not source.closed and not source.seekable()


def read_video(
    source: Any, fps: float | None, width: int | None, clip: tuple[float, float], max_pixels: int
) -> Generator[tuple[Picture, float]]:
    """Yield upright sRGB frames with their milliseconds. The next is made while one is used."""
    from concurrent.futures import ThreadPoolExecutor

    frames = _frames(source, fps, width, clip, max_pixels)
    with closing(frames), ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, frames, None)
        while frame := coming.result():
            coming = thread.submit(next, frames, None)
            yield frame


def _frames(
    source: Any, fps: float | None, width: int | None, clip: tuple[float, float], max_pixels: int
) -> Generator[tuple[Picture, float]]:
    with decoding(name_of(source)), ExitStack() as stack:
        if (format := video_format(source)) == "playlist":
            raise DecodeError("a playlist is not read; give the video file itself")
        try:
            av = import_module("av")
        except ImportError:
            raise DecodeError("a video needs PyAV: pip install 'fewhue[video]'") from None
        file: Any = source if _is_pipe(source) else stack.enter_context(binary_file(source))
        if format == "mov" and _is_pipe(file):  # Its index may be at the end.
            shutil.copyfileobj(source, file := stack.enter_context(TemporaryFile()))
        if not _is_pipe(file):
            file.seek(0)
        try:
            options: dict[str, Any] = {"container_options": {"protocol_whitelist": "none"}}
            if int(av.__version__.split(".")[0]) < 19:  # Later ones accept any title unasked.
                options["metadata_errors"] = "replace"
            container = stack.enter_context(av.open(file, "r", format, **options))
            stream = _main_stream(av, container)
            check_size(_size(stream), max_pixels)
            timed = _within(container, stream, _decoder(av, stream), *clip, not _is_pipe(file))
            if (first := next(timed, None)) is None:
                raise DecodeError(f"the video has no frames from {clip[0]:g} seconds on")
            convert = Converter(av, first[0], stream.sample_aspect_ratio, width, max_pixels)
            seconds = min((container.duration or 0) / 1e6, clip[1]) - clip[0]
            rate = float(stream.average_rate or 0)
            check_length(int(seconds * min(rate, fps or rate)), convert.size, max_pixels)
            for count, frame in enumerate(chosen(itertools.chain([first], timed), fps, convert), 1):
                check_length(count, convert.size, max_pixels)  # A stream states no length.
                yield frame
        except av.FFmpegError as error:
            raise DecodeError(f"corrupt or truncated video ({error.strerror})") from error


def _main_stream(av: Any, container: Any) -> Any:
    """Return the largest picture that is not cover art, among the default ones if there are any."""
    flag = av.stream.Disposition
    streams = [s for s in container.streams.video if not s.disposition & flag.attached_pic]
    if not (known := [s for s in streams if s.codec_context]):
        raise DecodeError("PyAV lacks its codec" if streams else "it holds no video")
    return max(known, key=lambda s: (bool(s.disposition & flag.default), math.prod(_size(s))))


def _size(stream: Any) -> tuple[int, int]:
    return stream.codec_context.width, stream.codec_context.height


def _decoder(av: Any, stream: Any) -> Any:
    decoder = stream.codec_context
    tags = {name.lower(): value for name, value in stream.metadata.items()}
    if tags.get("alpha_mode") == "1" and decoder.name in _LIBVPX:
        decoder = av.CodecContext.create(_LIBVPX[decoder.name], "r")
        for name in ("colorspace", "color_range", "color_primaries", "color_trc"):
            setattr(decoder, name, getattr(stream.codec_context, name))
    decoder.thread_type = "AUTO"
    return decoder


def _within(
    container: Any, stream: Any, decoder: Any, begin: float, end: float, seekable: bool
) -> Iterator[tuple[Any, float]]:
    """Yield the frames between two times, counted from the first frame, with their milliseconds."""
    unit, frames = float(stream.time_base), _decoded(container, stream, decoder)
    frame, now, seconds = next(frames, None), 0.0, 1 / float(stream.guessed_rate or 25)
    early = begin - _MOST_REORDERED * seconds
    if frame and early > 0 and seekable and container.format.name.startswith(("mov", "matroska")):
        origin = frame.pts
        container.seek(origin + int(min(early / unit, 2**62)), stream=stream)
        decoder.flush_buffers()
        frame = next(frames := _decoded(container, stream, decoder), None)
        now = (frame.pts - origin) * unit if frame else 0
    clock = "dts" if container.format.name == "avi" else "pts"  # AVI stores only the order.
    while frame and now < end:
        following = next(frames, None)
        since, until = getattr(frame, clock), getattr(following, clock, None)
        if since is not None and until is not None and since <= until:
            seconds = (until - since) * unit
        else:  # The last frame, or the clock starts anew.
            seconds = frame.duration * unit or seconds
        if (inside := min(now + seconds, end) - max(now, begin)) > _SLIVER:
            yield frame, round(1000 * inside, 6)
        frame, now = following, now + seconds


def _decoded(container: Any, stream: Any, decoder: Any) -> Iterator[Any]:
    reached = 0.0  # by any stream, as the sound may outlast the picture
    for packet in container.demux():
        if (time := packet.dts if packet.pts is None else packet.pts) is not None:
            reached = max(reached, float((time + (packet.duration or 0)) * packet.time_base))
        if packet.stream is stream and packet.size:  # An empty packet would end the decoding.
            yield from decoder.decode(packet)
    yield from decoder.decode(None)
    if reached + _MOST_MISSING < (stated := (container.duration or 0) / 1e6):
        raise DecodeError(f"cut short: it holds {reached:.1f} of {stated:.1f} seconds")

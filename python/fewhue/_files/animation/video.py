"""Reading a video one frame at a time, through PyAV."""

import itertools
import os
import re
import shutil
import warnings
from collections.abc import Generator
from contextlib import ExitStack, closing
from importlib import import_module
from tempfile import TemporaryFile
from typing import Any

from ..base.source import DecodeError, binary_file, check_size, decoding, name_of
from ..image.read import Picture
from .framing import Framing
from .read import check_length
from .timing import chosen
from .video_pixels import Converter
from .video_track import Track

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


def read_ahead(frames: Generator[tuple[Picture, float]]) -> Generator[tuple[Picture, float]]:
    """Make the next frame while one is used."""
    from concurrent.futures import ThreadPoolExecutor

    with closing(frames), ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, frames, None)
        while frame := coming.result():
            coming = thread.submit(next, frames, None)
            yield frame


def read_video(
    source: Any, framing: Framing, fps: float | None, clip: tuple[float, float], threads: int | None
) -> Generator[tuple[Picture, float]]:
    """Yield upright sRGB frames with their milliseconds, scaled already where that is quicker."""
    with decoding(name_of(source)), ExitStack() as stack:
        if (format := video_format(source)) == "playlist":
            raise DecodeError("a playlist is not read; give the video file itself")
        try:
            av = import_module("av")
        except ImportError:
            raise DecodeError("a video needs PyAV: pip install av") from None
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
            track, limit = Track(av, container, threads), framing.max_pixels
            check_size(track.size, limit)
            timed = track.within(*clip, not _is_pipe(file))
            if (first := next(timed, None)) is None:
                cause = f"; {track.early_end}" if track.early_end else ""
                raise DecodeError(f"the video has no frames from {clip[0]:g} seconds on{cause}")
            convert = Converter(av, track, first[0], framing)
            frames = chosen(itertools.chain([first], timed), fps, convert)
            for count, frame in enumerate(frames, 1):
                check_length(count, convert.size, limit)
                yield frame
        except av.FFmpegError as error:
            raise DecodeError(f"corrupt or truncated video ({error.strerror})") from error
    if track.early_end:
        warnings.warn(f"{name_of(source)} ends early: {track.early_end}", stacklevel=1)

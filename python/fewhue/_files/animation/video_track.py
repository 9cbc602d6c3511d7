"""The picture track of a video: its decoded frames, and how long each is shown."""

import collections
import itertools
import math
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..base.source import DecodeError
from .timing import time_inside

_MOST_REORDERED = 16  # So many frames before a key frame may need the key frame before it.
_LIBVPX = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own decoders drop WebM's alpha.
# These formats state no length, and are joined end to end, so their clock can jump. Elsewhere, a
# long gap between frames is a screen that stands still.
_JOINABLE = ("mpegts", "mpeg")
_LONGEST_GAP = 10.0  # seconds, as in ffmpeg
_FLAG_LEAD = 2  # FFmpeg flags a loss in MPEG-TS this many packets before the first that follows it.
_SLACK = 0.25  # Seconds that a whole file may lack of its stated length without a warning.


class _Decoded(NamedTuple):
    frame: Any
    damaged: bool = False  # It follows a lost frame, with no key frame since.


class Track:
    """The largest picture that is not cover art, among the default ones if there are any."""

    def __init__(self, av: Any, container: Any, threads: int | None) -> None:
        flag = av.stream.Disposition
        streams = [s for s in container.streams.video if not s.disposition & flag.attached_pic]
        if not (known := [s for s in streams if s.codec_context]):
            raise DecodeError("PyAV lacks its codec" if streams else "it holds no video")
        self.stream = max(known, key=lambda s: (bool(s.disposition & flag.default), _area(s)))
        self.display_matrix: bytes | None = None  # known from the first frame on
        self.early_end: str | None = None  # known after the last frame
        self._av, self._container = av, container
        self._decoder = own = self.stream.codec_context
        self.size: tuple[int, int] = own.width, own.height
        tags = {name.lower(): value for name, value in self.stream.metadata.items()}
        if tags.get("alpha_mode") == "1" and own.name in _LIBVPX:
            self._decoder, own.thread_count = av.CodecContext.create(_LIBVPX[own.name], "r"), 1
            for name in ("colorspace", "color_range", "color_primaries", "color_trc"):
                setattr(self._decoder, name, getattr(own, name))
        self._decoder.thread_type = "AUTO"
        self._decoder.thread_count = min(threads or 0, os.cpu_count() or 1)  # 0 is all cores.

    def within(self, begin: float, end: float, seekable: bool) -> Iterator[tuple[Any, float]]:
        """Yield the frames between two times from the first frame, with their milliseconds."""
        unit, format = float(self.stream.time_base), self._container.format.name
        frames, nothing = self._decoded(), _Decoded(None)
        frame, damaged = next(frames, nothing)
        now, seconds = 0.0, 1 / float(self.stream.guessed_rate or 25)
        early = begin - _MOST_REORDERED * seconds
        if frame and early > 0 and seekable and format.startswith(("mov", "matroska")):
            origin = frame.pts
            self._container.seek(origin + int(min(early / unit, 2**62)), stream=self.stream)
            self._decoder.flush_buffers()
            frame, damaged = next(frames := self._decoded(), nothing)
            now = (frame.pts - origin) * unit if frame else 0
        clock = "dts" if format == "avi" else "pts"  # AVI stores only the order.
        longest_gap = _LONGEST_GAP if format in _JOINABLE else math.inf
        while frame and now < end:
            following = next(frames, nothing)
            since, until = getattr(frame, clock), getattr(following.frame, clock, None)
            seconds = frame.duration * unit or seconds  # for the last frame, or before a jump
            gap = -1 if since is None or until is None else (until - since) * unit
            seconds = gap if 0 <= gap <= seconds + longest_gap else seconds
            if inside := time_inside((begin, end), now, seconds):
                if damaged:
                    raise DecodeError(
                        f"the video is damaged at {now:.1f} seconds; "
                        "clip (--from, --to) can take a part before or after that"
                    )
                yield frame, inside
            (frame, damaged), now = following, now + seconds

    def _decoded(self) -> Iterator[_Decoded]:
        """Yield the whole frames. Damage that nothing whole follows is an early end."""
        packets = self._packets()
        if (first := next(packets, None)) is None:
            return
        if self._decoder is not self.stream.codec_context:  # Only the stream's own knows the turn.
            for frame in self.stream.codec_context.decode(first):
                self._note_turn(frame)
        lost = damaged = False
        started = first.is_keyframe  # A recording may start between two key frames.
        for frame in self._frames_or_gaps(itertools.chain([first], packets)):
            if frame is None:
                lost = started
            elif started or frame.key_frame:
                self._note_turn(frame)
                damaged, lost, started = lost or (damaged and not frame.key_frame), False, True
                yield _Decoded(frame, damaged)
        if lost and not self.early_end:
            self.early_end = "its last frames are incomplete"

    def _frames_or_gaps(self, packets: Iterator[Any]) -> Iterator[Any]:
        """Yield each frame, or None for one that the decoder or the container knows to be bad."""
        flagged, after_loss = collections.deque([False] * _FLAG_LEAD, _FLAG_LEAD), set()
        is_cut = False
        for packet, following in itertools.pairwise(itertools.chain(packets, [None] * 2)):
            if packet is not None:
                if is_cut := packet.is_corrupt and following is None:
                    continue
                if flagged[0] and not packet.is_keyframe:  # At a key frame, files were joined.
                    after_loss.add(packet.pts)
                flagged.append(packet.is_corrupt)
            try:
                frames = self._decoder.decode(packet)
            except self._av.FFmpegError:
                frames = [None]
            for frame in frames:
                is_whole = frame and not frame.is_corrupt and frame.pts not in after_loss
                yield frame if is_whole else None
                if not is_whole and following is None:
                    return  # The frame at which a file is cut need not be the last one shown.
        if is_cut:
            yield None

    def _packets(self) -> Iterator[Any]:
        reached = 0.0  # by any stream, as the sound may outlast the picture
        step = 0.0  # WMV and FLV do not say how long their last frame lasts.
        for packet in self._container.demux():
            if (time := packet.dts if packet.pts is None else packet.pts) is not None:
                until = float((time + (packet.duration or 0)) * packet.time_base)
                reached, step = max(reached, until), max(step, until - reached)
            if packet.stream is self.stream and packet.size:  # An empty one would end the decoding.
                yield packet
        stated = (self._container.duration or 0) / 1e6
        if self._container.format.name not in _JOINABLE and reached + step + _SLACK < stated:
            self.early_end = f"it holds {reached:.1f} of the {stated:.1f} seconds that it states"

    def _note_turn(self, frame: Any) -> None:
        if self.display_matrix is None:
            self.display_matrix = bytes(frame.side_data.get("DISPLAYMATRIX") or b"")


def _area(stream: Any) -> int:
    return int(stream.codec_context.width * stream.codec_context.height)

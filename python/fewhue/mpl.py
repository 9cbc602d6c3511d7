"""A writer for matplotlib's `Animation.save`. Importing it registers the name "fewhue"."""

import sys
from collections.abc import Mapping
from tempfile import TemporaryFile
from typing import Any

from matplotlib.animation import AbstractMovieWriter, writers
from PIL import Image

from ._api.animation import save_animation
from ._files.color.metadata import Metadata, Note

_PNG_KEYWORDS = {"Artist": "Author", "Subject": "Description"}  # for matplotlib's names


@writers.register("fewhue")
class Writer(AbstractMovieWriter):
    """Writes a GIF or APNG. `options` are those of `save_animation`.

    `metadata` becomes the file's text. `codec` and `bitrate` mean nothing for these formats.
    """

    def __init__(
        self,
        fps: Any = 5,
        metadata: Mapping[str, object] | Metadata | None = None,
        codec: str | None = None,
        bitrate: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(fps, codec=codec, bitrate=bitrate)
        if isinstance(metadata, Mapping):
            texts = {name.capitalize(): str(text).encode() for name, text in metadata.items()}
            metadata = Metadata(text=tuple(Note(_PNG_KEYWORDS.get(k, k), texts[k]) for k in texts))
        self._options: dict[str, Any] = options | {"metadata": metadata}

    def _supports_transparency(self) -> bool:
        return True  # Otherwise matplotlib lays each frame over white.

    @classmethod
    def isAvailable(cls) -> bool:
        return True

    def setup(self, fig: Any, outfile: Any, dpi: float | None = None) -> None:
        super().setup(fig, outfile, dpi)
        self._spool, self._size = TemporaryFile(), self.frame_size  # noqa: SIM115
        self._earlier_error = sys.exc_info()[1]

    def grab_frame(self, **savefig_kwargs: Any) -> None:
        if self.frame_size != self._size:
            raise ValueError("the figure must keep its size during the animation")
        self.fig.savefig(self._spool, format="rgba", dpi=self.dpi, **savefig_kwargs)

    def finish(self) -> None:
        with self._spool as spool:
            if sys.exc_info()[1] is self._earlier_error:  # This is also called if drawing failed.
                spool.seek(0)
                stored = iter(lambda: spool.read(4 * self._size[0] * self._size[1]), b"")
                frames = (Image.frombytes("RGBA", self._size, data) for data in stored)
                save_animation(frames, self.outfile, fps=self.fps, **self._options)

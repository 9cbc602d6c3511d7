"""A writer for matplotlib's `Animation.save`. Importing it registers the name "fewhue"."""

import sys
from tempfile import TemporaryFile
from typing import Any

from matplotlib.animation import AbstractMovieWriter, writers
from PIL import Image

from ._api.animation import save_animation


@writers.register("fewhue")
class Writer(AbstractMovieWriter):
    """Writes a GIF or APNG. `options` are those of `save_animation`."""

    def __init__(self, fps: Any = 5, **options: Any) -> None:
        super().__init__(fps)
        self._options = options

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

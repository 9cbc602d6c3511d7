"""The contact sheet of `fewhue compare`."""

import math

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .._files.base.aliases import Uint8Array
from .console import UsageError
from .spot import box_around, peak

_TILE = 240
_ZOOM = 4
_GAP = 6
_MARGIN = 18
_CAPTION = 26
_STRIP = 20
_KEY = f"Left: the whole picture\nMiddle: the marked crop, {_ZOOM}x\nRight: the error in RGB levels"
_PANEL_WIDTH = 3 * _TILE + 2 * _GAP
_PAPER, _INK, _FAINT_INK, _CROP_MARK = "#202124", "#ffffff", "#b0b4ba", "#00e5ff"
_CHECKER, _CHECKER_GREYS = 8, (153, 204)
# Every error map has this scale, so that the maps can be compared.
_WHITE_HOT_ERROR = 64
_HEAT = [(0, 0, 4), (87, 16, 110), (188, 55, 84), (249, 142, 9), (255, 255, 220)]


class Sheet:
    """Draws each result as it arrives, so that no more than one is held at full size."""

    def __init__(self, original: Uint8Array, crop_centre: tuple[int, int] | None) -> None:
        height, width = original.shape[:2]
        if crop_centre and (crop_centre[0] >= width or crop_centre[1] >= height):
            raise UsageError(f"--crop lies outside the image, which is {width}x{height}")
        self._original = original
        self._centre = crop_centre
        self._panels: list[Image.Image] = []
        scale = _TILE / max(width, height)
        self._thumbnail_size = (max(1, round(width * scale)), max(1, round(height * scale)))
        self._tile_height = max(self._thumbnail_size[1], _TILE // 2) // _ZOOM * _ZOOM
        self._crop_size = (min(width, _TILE // _ZOOM), min(height, self._tile_height // _ZOOM))
        self._tile_height = max(self._tile_height, self._thumbnail_size[1])
        self._font = ImageFont.load_default(15)

    def add(self, title: str, figures: str, pixels: Uint8Array, palette: Uint8Array) -> None:
        """Add a result's panel: the picture, a zoomed crop, the error map and the palette."""
        error = _error_map(self._original, pixels)
        self._centre = self._centre or peak(error.reduce(self._crop_size), self._crop_size)[1]
        panel = self._panel(title, figures, pixels)
        panel.paste(_heat(self._thumbnail(error)), (2 * (_TILE + _GAP), _CAPTION))
        by_lightness = palette[np.argsort(palette[:, :3] @ (2, 5, 1), kind="stable")]
        strip = Image.fromarray(by_lightness[np.newaxis])
        strip = strip.resize((_PANEL_WIDTH, _STRIP), Image.Resampling.NEAREST)
        panel.paste(_over_checker(strip), (0, panel.height - _STRIP))
        self._panels.append(panel)

    def draw(self, columns: int) -> Image.Image:
        """Return the sheet: the original and a key on top, then the panels in rows."""
        if columns == 1 and len(self._panels) > 4:
            columns = 2
        height, width = self._original.shape[:2]
        reference = self._panel("original", f"{width} x {height}", self._original)
        self._draw_key(reference, 2 * (_TILE + _GAP), _CAPTION)
        step_x, step_y = reference.width + _MARGIN, reference.height + _MARGIN
        rows = 1 + math.ceil(len(self._panels) / columns)
        sheet = Image.new("RGB", (_MARGIN + columns * step_x, _MARGIN + rows * step_y), _PAPER)
        sheet.paste(reference, (_MARGIN, _MARGIN))
        for place, panel in enumerate(self._panels):
            row, column = divmod(place, columns)
            sheet.paste(panel, (_MARGIN + column * step_x, _MARGIN + (row + 1) * step_y))
        return sheet

    def _panel(self, title: str, figures: str, pixels: Uint8Array) -> Image.Image:
        panel = Image.new(
            "RGB", (_PANEL_WIDTH, _CAPTION + self._tile_height + _GAP + _STRIP), _PAPER
        )
        draw = ImageDraw.Draw(panel)
        draw.text((0, 2), title, _INK, self._font)
        right_aligned = _PANEL_WIDTH - draw.textlength(figures, self._font)
        draw.text((right_aligned, 2), figures, _FAINT_INK, self._font)

        image = Image.fromarray(pixels)
        box = box_around(self._centre or (0, 0), self._crop_size, image.size)
        thumbnail = _over_checker(self._thumbnail(image))
        mark = [side * thumbnail.width / image.width for side in box]
        ImageDraw.Draw(thumbnail).rectangle(mark, outline=_CROP_MARK)
        panel.paste(thumbnail, (0, _CAPTION))
        crop = image.crop(box)
        crop = crop.resize((crop.width * _ZOOM, crop.height * _ZOOM), Image.Resampling.NEAREST)
        panel.paste(_over_checker(crop), (_TILE + _GAP, _CAPTION))
        return panel

    def _draw_key(self, panel: Image.Image, left: int, top: int) -> None:
        draw = ImageDraw.Draw(panel)
        draw.multiline_text((left + _GAP, top), _KEY, _FAINT_INK, self._font)
        ramp = Image.frombytes("L", (256, 1), bytes(range(256))).resize((_TILE - _GAP, 12))
        panel.paste(_heat(ramp), (left + _GAP, top + 72))
        draw.text((left + _GAP, top + 88), "0", _FAINT_INK, self._font)
        label = f"{_WHITE_HOT_ERROR} or more"
        draw.text((left + _TILE, top + 88), label, _FAINT_INK, self._font, anchor="ra")

    def _thumbnail(self, image: Image.Image) -> Image.Image:
        return image.resize(self._thumbnail_size, Image.Resampling.BOX)


def _error_map(original: Uint8Array, result: Uint8Array) -> Image.Image:
    """Return the distance between what is seen of the two, with 255 for the top of the scale."""
    before, after = (np.asarray(_over_checker(Image.fromarray(p))) for p in (original, result))
    squared = np.zeros(before.shape[:2], np.float32)
    for channel in range(3):
        squared += np.subtract(before[..., channel], after[..., channel], dtype=np.float32) ** 2
    return Image.fromarray(np.sqrt(squared) * (255 / _WHITE_HOT_ERROR)).convert("L")


def _heat(levels: Image.Image) -> Image.Image:
    stops = np.linspace(0, 255, len(_HEAT))
    ramps = [np.interp(range(256), stops, channel) for channel in np.array(_HEAT).T]
    return levels.convert("RGB").point([int(level) for level in np.concatenate(ramps)])


def _over_checker(image: Image.Image) -> Image.Image:
    if image.mode != "RGBA":
        return image
    rows, columns = (np.arange(side) // _CHECKER % 2 == 1 for side in (image.height, image.width))
    dark, light = np.array(_CHECKER_GREYS, np.uint8)
    squares = np.where(rows[:, None] ^ columns, dark, light)
    background = Image.fromarray(squares).convert("RGB")
    background.paste(image, mask=image)
    return background

"""Redraws the README's picture from the project's own sample."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import fewhue
from common import fast_octree

COLORS = 64
CAPTION, GAP = 30, 6

original = np.asarray(fewhue.sample_image())[20:370, 60:500]
panels = {
    "Original": Image.fromarray(original),
    f"Pillow's fast octree, {COLORS} colours": fast_octree(original, COLORS)(),
    f"fewhue, {COLORS} colours": fewhue.quantize(original, COLORS).to_pil(),
    "The same, dithered": fewhue.quantize(original, COLORS, dither="floyd-steinberg").to_pil(),
}
height, width = original.shape[:2]
sheet = Image.new("RGB", (2 * width + GAP, 2 * (height + CAPTION)), "white")
for place, (caption, panel) in enumerate(panels.items()):
    x, y = place % 2 * (width + GAP), place // 2 * (height + CAPTION)
    sheet.paste(panel.convert("RGB"), (x, y + CAPTION))
    ImageDraw.Draw(sheet).text((x + 4, y + 6), caption, "black", ImageFont.load_default(16))
sheet.save(Path(__file__).parent.parent / "docs/images/before-and-after.png", optimize=True)

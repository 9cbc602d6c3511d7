"""Redraws the README's picture from NASA's public-domain portrait in scikit-image."""

import io
import tempfile
from pathlib import Path

import skimage.data
from PIL import Image, ImageDraw, ImageFont

import fewhue
from compress import pngquant

CAPTION, GAP, CROP = 34, 6, (70, 20, 370, 330)

with tempfile.TemporaryDirectory() as folder:
    source = Path(folder, "original.png")
    Image.fromarray(skimage.data.astronaut()).save(source, optimize=True)
    files = {
        "Original": source.read_bytes(),
        "pngquant 3": pngquant(source),
        "fewhue compress": fewhue.compress(source),
    }

width, height = CROP[2] - CROP[0], CROP[3] - CROP[1]
sheet = Image.new("RGB", (len(files) * (width + GAP) - GAP, height + CAPTION), "white")
for place, (name, data) in enumerate(files.items()):
    x = place * (width + GAP)
    sheet.paste(Image.open(io.BytesIO(data)).convert("RGB").crop(CROP), (x, CAPTION))
    caption = f"{name}: {len(data) / 1000:.0f} kB"
    ImageDraw.Draw(sheet).text((x + 4, 7), caption, "black", ImageFont.load_default(18))
sheet.save(Path(__file__).parent.parent / "docs/images/before-and-after.png", optimize=True)

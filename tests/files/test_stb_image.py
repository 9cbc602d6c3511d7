"""stb_image, which many games and viewers use, is stricter about LZW than other decoders."""

import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageSequence

import fewhue
from pictures import noise
from proofs import require, run

HEADER = "#include <stb/stb_image.h>\n"
DECODER = f"""
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_GIF
#define STBI_NO_LINEAR
{HEADER}
int main(void) {{
  static stbi_uc file[1 << 22];
  int size = (int)fread(file, 1, sizeof file, stdin), *delays, width, height, frames, channels;
  stbi_uc* pixels =
      stbi_load_gif_from_memory(file, size, &delays, &width, &height, &frames, &channels, 4);
  return !pixels || !fwrite(pixels, 4 * width * height, frames, stdout);
}}
"""


@pytest.fixture(scope="module")
def decoder(tmp_path_factory):
    require(shutil.which("cc"), "a C compiler")
    found = subprocess.run(["cc", "-E", "-"], input=HEADER.encode(), capture_output=True)
    require(found.returncode == 0, "stb_image")
    folder = tmp_path_factory.mktemp("stb_image")
    (folder / "decoder.c").write_text(DECODER)
    run("cc", folder / "decoder.c", "-o", folder / "decoder")
    return folder / "decoder"


def assert_read_as_by_pillow(decoder, path):
    with Image.open(path) as gif:
        frames = b"".join(frame.convert("RGBA").tobytes() for frame in ImageSequence.Iterator(gif))
    shown = subprocess.run([decoder], input=path.read_bytes(), capture_output=True, check=True)
    assert np.array_equal(np.frombuffer(shown.stdout, np.uint8), np.frombuffer(frames, np.uint8))


# On noise a full dictionary never does worse, so nothing but the limit clears it.
@pytest.mark.parametrize("colors", [4, 32, 256])
def test_reads_a_still(decoder, tmp_path, colors):
    path = tmp_path / "still.gif"
    path.write_bytes(fewhue.compress(noise(500, 500), format="gif", colors=colors))
    assert_read_as_by_pillow(decoder, path)


def test_reads_an_animation(decoder, tmp_path):
    path = tmp_path / "animation.gif"
    fewhue.save_animation([noise(300, 300, seed=seed) for seed in range(3)], path)
    assert_read_as_by_pillow(decoder, path)

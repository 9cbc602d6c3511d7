"""What we rely on behind Pillow's private names, so that a release that changes one is noticed."""

import io
import re
from pathlib import Path

import pytest
from PIL import Image, TiffImagePlugin

import fewhue
from fewhue._files.base import pillow_internals as internals


def opened(format, mode="RGB", **options):
    Image.new(mode, (2, 1), "#010203").save(file := io.BytesIO(), format, **options)
    return Image.open(file), file


@pytest.mark.parametrize(
    ("mode", "color", "start"),
    [("L", 7, b"\7"), ("RGB", (1, 2, 3), b"\1\2\3"), ("LA", (7, 9), b"\7\7\7\x09")],
)
def test_an_image_writes_to_the_buffer_that_it_lives_in(mode, color, start):
    image, data = Image.Image(), bytearray(8)
    internals.live_in(image, data, mode, (2, 1))
    image.paste(Image.new(mode, (2, 1), color))
    assert (image.mode, image.size) == (mode, (2, 1))
    assert data.startswith(start)


def test_an_image_decodes_into_the_room_that_it_is_given():
    image, room = opened("png")[0], Image.new("RGB", (2, 1))
    internals.decode_into(image, room)
    image.load()
    assert room.getpixel((1, 0)) == (1, 2, 3)
    assert internals.shares_memory(image, room)
    assert not internals.shares_memory(image.copy(), room)


def test_an_image_decodes_in_another_mode():
    image, _ = opened("bmp", "RGBA")
    internals.decode_as(image, "RGBA")
    image.tile = [tile._replace(args=("BGRA", *tile.args[1:])) for tile in image.tile]
    assert image.getpixel((0, 0)) == (1, 2, 3, 255)


@pytest.mark.parametrize(("format", "has_frames"), [("bmp", False), ("tiff", True)])
def test_an_image_has_its_file_for_as_long_as_it_needs_it(format, has_frames):
    image, file = opened(format)
    assert internals.file_of(image) is file
    image.load()
    assert internals.file_of(image) is (file if has_frames else None)
    assert internals.file_of(image.copy()) is None


def test_only_an_image_that_was_opened_by_path_owns_its_file(tmp_path):
    image, _ = opened("png")
    assert not internals.owns_file(image)
    image.save(tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as image:
        assert internals.owns_file(image)


def test_an_unmapped_image_no_longer_follows_its_file(tmp_path):
    Image.new("L", (2, 1), 7).save(path := tmp_path / "a.pgm")
    with Image.open(path) as image:
        image.load()
        assert image.map
        internals.unmap(image)
        path.write_bytes(bytes(path.stat().st_size))
        assert image.tobytes() == b"\7\7"


def test_the_hook_runs_before_pillow_sets_up_each_page():
    widths = []

    class Reader(internals.TiffPageHook, TiffImagePlugin.TiffImageFile):
        def set_up_page(self, as_pillow_does):
            before = self.width
            as_pillow_does()
            widths.append((before, self.width))

    _, file = opened("tiff", save_all=True, append_images=[Image.new("RGB", (5, 1))])
    file.seek(0)
    Reader(file).seek(1)
    assert (widths[0], widths[-1]) == ((0, 2), (2, 5))


def test_no_other_module_uses_these_names():
    package = Path(fewhue.__file__).parent
    private = re.compile(
        r'Image\.core|[."]_?im\b|(?<!self)[."]_(fp|mode|size|exclusive_fp|setup)\b'
    )
    users = [path.name for path in package.rglob("*.py") if private.search(path.read_text("utf-8"))]
    assert users == ["pillow_internals.py"]

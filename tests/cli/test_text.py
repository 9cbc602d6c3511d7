from pathlib import Path
from xml.etree import ElementTree

import pytest
from cli_support import files, opened, photo, run, save, succeed
from PIL import Image, PngImagePlugin

import fewhue

NOTICE = "© 2026 Zoë 山田"
XMP = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:e="http://ns.adobe.com/exif/1.0/"
 xmlns:p="http://ns.adobe.com/photoshop/1.0/" e:GPSLatitude="SECRET" p:Credit="An agency">
<p:City>SECRET</p:City>
<dc:rights><rdf:Alt><rdf:li xml:lang="x-default">{NOTICE}</rdf:li></rdf:Alt></dc:rights>
</rdf:Description></rdf:RDF></x:xmpmeta>""".encode()
TAGS = {33432: NOTICE.encode(), 315: "An artist", 40091: "題名\0".encode("utf-16-le")}
TAGS |= {271: "SECRET", 316: "SECRET", 34853: {18: "SECRET"}}


def exif(encoded=None):
    tags = Image.Exif()
    tags.update(TAGS | {33432: encoded or TAGS[33432]})
    return tags.tobytes()


def png_text(**texts):
    info = PngImagePlugin.PngInfo()
    for keyword, text in texts.items():
        info.add_text(keyword, text)
    return info


def raw_profile(name, data):
    return png_text(**{f"Raw profile type {name}": f"\n{name}\n{len(data):8}\n{data.hex()}\n"})


def animation(name, **options):
    first, *rest = (Image.fromarray(photo(seed)) for seed in range(3))
    first.save(name, save_all=True, append_images=rest, loop=2, **options)


@pytest.mark.parametrize("write", [save, animation])
def test_a_replaced_png_keeps_its_text_but_not_the_cameras(write):
    info = png_text(Author="Zoë", Copyright=NOTICE, **{"exif:GPSLatitude": "SECRET"})
    info.add_text("Description", "long " * 500, zip=True)
    info.add_itxt("Title", "題名", "ja", "タイトル", zip=True)
    write("a.png", pnginfo=info, dpi=(254, 254))
    expected = {key: text for key, text in opened("a.png").text.items() if text != "SECRET"}
    succeed("quantize a.png --in-place -c 8")
    image = opened("a.png")
    assert (image.mode, image.info["dpi"], image.text) == ("P", (254, 254), expected)
    assert (image.text["Title"].lang, image.text["Title"].tkey) == ("ja", "タイトル")


@pytest.mark.parametrize("write", [save, animation])
def test_a_replaced_gif_keeps_its_comment_and_credits(write):
    write("a.gif", comment=NOTICE.encode() * 30)
    packet = b"!\xff\x0bXMP DataXMP" + XMP + b"\1" + bytes(range(255, -1, -1)) + b"\0"
    Path("a.gif").write_bytes(files()["a.gif"][:-1] + packet + b";")
    frames, loop = opened("a.gif").n_frames, opened("a.gif").info.get("loop")
    succeed("quantize a.gif --in-place -c 8")
    image = opened("a.gif")
    assert (image.info["comment"], image.info.get("loop")) == (NOTICE.encode() * 30, loop)
    assert image.n_frames == frames
    assert (b"An agency" in files()["a.gif"], b"SECRET" in files()["a.gif"]) == (True, False)


SOURCES = {
    "eXIf": ("a.png", {"exif": exif()}),
    "raw exif": ("a.png", {"pnginfo": raw_profile("exif", exif())}),
    "raw APP1": ("a.png", {"pnginfo": raw_profile("APP1", exif())}),
    "raw xmp": ("a.png", {"pnginfo": raw_profile("xmp", XMP)}),
    "png xmp": ("a.png", {"pnginfo": png_text(**{"XML:com.adobe.xmp": XMP.decode()})}),
    "tiff": ("a.tif", {"tiffinfo": TAGS}),
    "tiff xmp": ("a.tif", {"tiffinfo": {700: XMP}}),
    "webp": ("a.webp", {"exif": exif(), "lossless": True}),
    "webp xmp": ("a.webp", {"xmp": XMP, "lossless": True}),
}


@pytest.mark.parametrize("source", SOURCES)
def test_credits_are_kept_wherever_they_are_and_camera_and_place_are_not(source):
    name, options = SOURCES[source]
    save(name, **options)
    succeed(f"quantize {name} -o new.png")
    assert opened("new.png").text == {"Copyright": NOTICE}
    assert not opened("new.png").getexif()

    for colors in (8, 2):
        before = files()[name]
        succeed(f"quantize {name} --in-place -c {colors}")
        data = files()[name]
        assert data != before
        assert NOTICE.encode() in data
        assert (b"An agency" if "xmp" in source else b"An artist") in data
        assert "xmp" in source or "題名".encode("utf-8" if "png" in name else "utf-16-le") in data
        assert b"SECRET" not in data
        assert b"SECRET".hex().encode() not in data


@pytest.mark.parametrize("extension", ["png", "gif", "tiff", "webp"])
def test_a_new_file_gets_the_copyright_notice_alone(extension):
    save("a.jpg", exif=exif())
    succeed(f"quantize a.jpg -o command.{extension}")
    fewhue.remap("a.jpg", ["red", "blue"]).save(f"call.{extension}")
    for name in (f"command.{extension}", f"call.{extension}"):
        assert NOTICE.encode() in files()[name]
        assert not [text for text in (b"An artist", b"SECRET") if text in files()[name]]
        assert opened(name).convert("RGB").size == (64, 48)


def test_a_notice_in_latin_1_stays_readable():
    save("a.jpg", exif=exif("© Zoë".encode("latin-1")))
    succeed("quantize a.jpg -o b.png")
    assert opened("b.png").text == {"Copyright": "© Zoë"}


@pytest.mark.parametrize("where", ["--in-place", "-o a.png -f", "-o b.png"])
def test_strip_leaves_no_text(where):
    save("a.png", pnginfo=png_text(Copyright="Mine", Title="A title"))
    succeed(f"quantize a.png {where} --strip")
    assert opened("b.png" if "b" in where else "a.png").text == {}


def test_damaged_xmp_stops_only_a_replacement_that_would_lose_it():
    save("a.png", pnginfo=png_text(**{"XML:com.adobe.xmp": "<cut", "Copyright": "Mine"}))
    succeed("quantize a.png -o b.png")
    assert opened("b.png").text == {"Copyright": "Mine"}
    before = files()
    assert "left alone" in run("quantize a.png --in-place").err
    assert files() == before
    succeed("quantize a.png --in-place --strip")


def test_text_is_kept_whatever_its_keyword_or_length():
    info = png_text(gamma="high", transparency="some", GPSLatitude="SECRET", exif="SECRET")
    info.add_text("Description", "long " * 400_000, zip=True)
    save("a.png", pnginfo=info)
    succeed("quantize a.png --in-place -c 8")
    assert [chunk[1] in files()["a.png"] for chunk in info.chunks] == [
        True,
        True,
        False,
        False,
        True,
    ]


@pytest.mark.parametrize("output", ["b.gif", "b.png"])
@pytest.mark.parametrize("given", ["animate a.png", "animate s.png s.png", "quantize a.png"])
def test_a_new_animation_gets_the_notice_alone(given, output):
    for write, name in ((animation, "a.png"), (save, "s.png")):
        write(name, pnginfo=png_text(Copyright=NOTICE, Author="SECRET"))
    succeed(f"{given} -c 8 -o {output}")
    succeed(f"animate {output} -c 8 -o again.png")
    assert opened("again.png").text == {"Copyright": NOTICE}
    fewhue.save_animation(output, "call.png", colors=8)
    assert opened("call.png").text == {"Copyright": NOTICE}
    assert b"SECRET" not in Path(output).read_bytes()
    succeed(f"{given} -c 8 -o {output} --force --strip")
    assert NOTICE.encode() not in Path(output).read_bytes()


PRIVATE = """EXIF_GPSLatitude GeoLocation photoshop:City photoshop:State gpslatitude GEOLOCATION
geo.position iptc:2:90 IPTC-Sub-location Province-State CountryCode LocationShownCity lat
com.apple.quicktime.location.ISO6709 drone-dji:AbsoluteAltitude Exif.Image.Make LensModel"""
PUBLIC = """Opacity Velocity Geometry Allocation Translation GameState Dungeon parameters workflow
photoshop:Credit exif:Artist tiff:ImageDescription EXIF_Copyright Auxiliary Title"""


def test_location_is_dropped_however_it_is_spelled():
    texts = dict.fromkeys(PRIVATE.split() + PUBLIC.split(), "text")
    save("a.png", pnginfo=png_text(**texts))
    succeed("compress a.png --in-place")
    assert list(opened("a.png").text) == PUBLIC.split()


def test_a_replaced_panorama_is_still_one():
    pano = "http://ns.google.com/photos/1.0/panorama/"
    properties = f' xmlns:GPano="{pano}" GPano:ProjectionType="equirectangular" e:GPS'
    packet = XMP.decode().replace(" e:GPS", properties).replace("An agency", "&lt;ns0:a xmlns:ns0")
    save("a.png", pnginfo=png_text(**{"XML:com.adobe.xmp": packet}))
    succeed("compress a.png --in-place")
    kept = opened("a.png").info["xmp"]
    assert b"<GPano:ProjectionType>equirectangular<" in kept  # Viewers search for this prefix.
    assert b"SECRET" not in kept
    tree = ElementTree.fromstring(kept)
    assert tree.findtext(f".//{{{pano}}}ProjectionType") == "equirectangular"
    assert tree.findtext(".//{*}Credit") == "<ns0:a xmlns:ns0"


@pytest.mark.parametrize("write", [save, animation])
@pytest.mark.parametrize("name", [b"MGKIPTC0000", b"MGK8BIM0000", b"ANYTHING1.0"])
def test_a_gif_passes_on_no_block_that_may_hold_a_location(name, write):
    write("a.gif")
    plain = files()["a.gif"]
    Path("a.gif").write_bytes(plain[:-1] + b"!\xff\x0b" + name + b"\x0b\x1c\2Z\0\6SECRET\0;")
    assert fewhue.compress("a.gif", max_bytes=10**6) == plain
    succeed("compress a.gif -o out")
    assert files()["out/a.gif"] == fewhue.compress(plain)
    assert "left alone" in run("compress a.gif --in-place").err
    if name.startswith(b"MGK"):
        succeed("compress a.gif --in-place --strip")
        assert b"SECRET" not in files()["a.gif"]

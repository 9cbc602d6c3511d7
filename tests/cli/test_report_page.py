"""The page of `compress --report`, as text and in a browser."""

import base64
import html
import io
import json
import os
import re
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from cli_support import files, photo, run, save, shown, start, succeed
from PIL import Image

import fewhue
from fewhue._cli import page
from fewhue._cli.spot import worst_spot
from proofs import require

ODD_NAME = "a&amp;'@FILES.png" if os.name == "nt" else '<img src=x onerror="alert(1)">\n@FILES.png'


def rows(name="r.html"):
    """The cells of each file's row, and its pictures."""
    found = []
    for part in Path(name).read_text("utf-8").split('<div class="row ')[1:]:
        cells = [html.unescape(cell) for cell in re.findall("<span>(.*?)</span>", part, re.S)]
        pngs = [base64.b64decode(data) for data in re.findall('base64,([^"]*)', part)]
        found.append((cells, [np.asarray(Image.open(io.BytesIO(p)).convert("RGB")) for p in pngs]))
    return found


@pytest.mark.parametrize("where", ["--in-place", "-o out", "--check"])
def test_the_page_has_each_file_worst_first_with_its_true_pictures(where):
    for seed in range(3):
        save(f"in/{seed}.png", photo(seed))
    Path("in/bad.png").write_text("not an image")
    Path("in/notes.txt").write_text("text")
    report = json.loads(run(f"in {where} --report r.html --json").out)
    scored = sorted((f["score"], f["input"]) for f in report["files"] if f["score"])
    (bad, _), *good = rows()
    assert bad[::5] == [str(Path("in/bad.png")), "failed: not an image in a known format"]
    assert [(c[4], c[0]) for c, _ in good] == [(f"{score:.1f}", name) for score, name in scored]
    for cells, (before, after) in good:
        original = photo(int(Path(cells[0]).stem))
        assert np.array_equal(before, original)
        assert np.array_equal(after, shown_bytes(fewhue.compress(Image.fromarray(original))))


def shown_bytes(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))


@pytest.mark.parametrize(("limit", "value"), [("_MOST_VIEWS", 2), ("_MOST_VIEW_BYTES", 45_000)])
def test_only_the_worst_have_pictures_however_the_rows_are_grouped(limit, value, monkeypatch):
    monkeypatch.setattr(page, limit, value)
    monkeypatch.setattr(page, "_ROWS_IN_GROUP", 3)
    for seed in range(7):
        save(f"in/{seed}.png", photo(seed))
    succeed("in -o out --report r.html")
    counts = [len(pictures) for _, pictures in rows()]
    assert (len(counts), counts[0], counts[-1]) == (7, 2, 0)
    assert counts == sorted(counts, reverse=True)


def test_a_large_picture_is_cut_around_its_worst_spot(monkeypatch):
    monkeypatch.setattr(page, "_WINDOW", 16)
    save("a.png")
    succeed("a.png -o b.png --report r.html")
    text = Path("r.html").read_text("utf-8")
    x, y = map(int, re.search(r"worst at (\d+), (\d+)", text).groups())
    across, down = map(int, re.search(r'data-x="(\d+)" data-y="(\d+)"', text).groups())
    [(_, (_, after))] = rows()
    assert np.array_equal(after, shown("b.png")[y - down :, x - across :][:16, :16])


def test_the_worst_spot_is_found_in_its_frame_though_frames_were_merged():
    before = [photo(0), photo(0), photo(1), photo(2)]
    after = [photo(0), photo(1), photo(2)]
    after[1][20:24, 40:44] = 255, 0, 255
    for name, frames, ms in ("a.png", before, 100), ("b.png", after, [200, 100, 100]):
        first, *rest = map(Image.fromarray, frames)
        first.save(name, save_all=True, append_images=rest, duration=ms)
    spot = worst_spot("a.png", "b.png", 10**6, None)
    assert (spot.x, spot.y, spot.milliseconds) == (42, 22, 200)
    assert np.array_equal(spot.before.convert("RGB"), photo(1))


def test_a_piped_image_has_its_pictures():
    save("a.png")
    with start("- --report r.html") as process:
        result, _ = process.communicate(files()["a.png"])
    [(_, pictures)] = rows()
    assert np.array_equal(pictures, [photo(), shown_bytes(result)])


def test_a_background_is_no_difference():
    Image.new("RGBA", (8, 8), (255, 0, 0, 0)).save("a.png")
    Image.new("RGB", (8, 8), "white").save("b.png")
    assert [worst_spot("a.png", "b.png", 64, color).error for color in ("white", None)] == [0, 255]


def test_a_report_replaces_an_earlier_one_but_no_other_file():
    save("in/a.png")
    Path("in/index.html").write_text("mine")
    before = files()
    assert run("in --in-place --report in/index.html").status == 1
    assert run("in --in-place --report in/index.html/r.html").status == 1
    assert run("in --in-place --report in/a.png").status == 2
    assert run("in -o out --report out/index.html").status == 2
    assert files() == before
    for report, status in ("out/new/r.html", "written"), *[("in/r.html", "up-to-date")] * 2:
        succeed(f"in -o out --update --report {report}")
        assert [cells[5] for cells, _ in rows(report)] == [status]
    assert not os.path.exists("out/r.html")


@pytest.fixture
def browser():
    require(shutil.which("chromium") and shutil.which("chromedriver"), "chromium and its driver")
    require(find_spec("selenium"), "selenium")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "no-sandbox", "host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(f"--{flag}")
    options.add_argument("--window-size=1000,1000")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.mark.proof("quick")
def test_a_browser_shows_the_worst_spot_enlarged_and_the_controls_work(browser):
    from selenium.webdriver import ActionChains, Keys
    from selenium.webdriver.support.ui import Select

    pixels = np.dstack([photo(0, 400, 300), np.full((300, 400), 255, np.uint8)])
    pixels[:, :8] = 0
    save(f"in/{ODD_NAME}", pixels)
    succeed("in -o out -c 16 --report r.html")
    browser.get(Path("r.html").resolve().as_uri())
    name = browser.find_element("css selector", "section span").get_property("textContent")
    assert name == str(Path("in", ODD_NAME))
    figure, view, slider = (
        browser.find_element("css selector", each) for each in ("figure", ".view", "input")
    )

    def seen(key=""):
        slider.send_keys(key)
        return shown_bytes(view.screenshot_as_png)

    x, y = (int(figure.get_attribute(f"data-{axis}")) for axis in "xy")
    width = view.size["width"]
    left, top = np.clip([4 * x - width // 2, 4 * y - 200], 0, [1600 - width, 800])
    for key, folder in (Keys.END, "in"), (Keys.HOME, "out"):
        enlarged = shown(f"{folder}/{ODD_NAME}").repeat(4, 0).repeat(4, 1)[top:, left:]
        inner = np.s_[40:390, 40 : width - 10]
        assert np.mean(seen(key)[inner] == enlarged[inner]) > 0.99

    step = -60 if top < 400 else 60
    ActionChains(browser).drag_and_drop_by_offset(view, 0, step).perform()
    moved = shown(f"out/{ODD_NAME}").repeat(4, 0).repeat(4, 1)[top - step :, left:]
    assert np.mean(seen()[inner] == moved[inner]) > 0.99
    Select(browser.find_element("id", "zoom")).select_by_visible_text("1")
    for backdrop, levels in ("light", {255}), ("dark", {17}), ("checkerboard", {153, 204}):
        Select(browser.find_element("id", "backdrop")).select_by_visible_text(backdrop)
        assert set(seen()[100:200, width // 2 - 198 : width // 2 - 194].flat) == levels
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.get_log("browser") == []

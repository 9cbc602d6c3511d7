import io
import os
import signal
import struct
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from cli_support import files, opened, photo, save, save_flashes, start, succeed
from PIL import Image

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


def piped(command, data=b""):
    with start(command) as process:
        out, err = process.communicate(data, timeout=60)
    return process.returncode, out, err.decode().replace(os.linesep, "\n")


def on_terminal(command):
    import fcntl
    import pty
    import termios

    reader, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    with start(command, stdout=terminal, stderr=terminal) as process:
        process.wait(60)
    os.set_blocking(reader, False)
    text = os.read(reader, 1 << 16).decode()
    os.close(reader)
    os.close(terminal)
    return process.returncode, text


def test_standard_input_goes_to_standard_output():
    save("a.png")
    succeed("quantize a.png -c 8 -o b.png")
    assert piped("quantize - -c 8 -q", files()["a.png"]) == (0, files()["b.png"], "")


def test_a_piped_gif_stays_an_animated_gif():
    save_flashes("a.gif")
    status, out, _ = piped("quantize -", files()["a.gif"])
    image = Image.open(io.BytesIO(out))
    assert (status, image.format, image.n_frames) == (0, "GIF", 3)


def test_a_pipe_gets_the_original_when_the_result_is_skipped():
    save("a.webp", quality=5)
    assert piped("quantize - --skip-if-larger -q", files()["a.webp"]) == (0, files()["a.webp"], "")


def test_bad_standard_input_gives_one_line_and_no_output():
    assert piped("quantize -", b"words") == (
        1,
        b"",
        "fewhue: standard input: not an image in a known format\n",
    )


def test_one_file_imports_nothing_that_it_does_not_need(monkeypatch):
    save("a.png")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    status, _, imports = piped("quantize a.png")
    assert (status, "PIL.Image" in imports) == (0, True)
    assert not [name for name in ("tqdm", "ImageCms", "ImageFont", "_sample") if name in imports]


@posix_only
def test_a_terminal_gets_progress_and_swatches_but_never_an_image(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    save("in/a.png", np.full((2, 2, 3), (1, 2, 3)))
    save("in/b.png")
    assert "0/2" in on_terminal("quantize in -o out")[1]
    assert "\x1b[48;2;1;2;3m" in on_terminal("palette in/a.png")[1]
    status, text = on_terminal("quantize in/a.png -o -")
    assert (status, "is a terminal" in text) == (2, True)


@posix_only
@pytest.mark.parametrize(
    ("closed", "arguments", "status", "message"),
    [
        (0, "-", 1, b"fewhue: standard input: the file is empty\n"),
        (1, "a.png", 0, b""),
        (1, "a.png -o -", 2, b"fewhue: standard output is closed; name a file with -o\n"),
        (2, "absent.png a.png", 1, b""),
    ],
)
def test_a_closed_stream_gives_no_traceback(closed, arguments, status, message):
    save("a.png")
    with start(f"quantize {arguments}", preexec_fn=partial(os.close, closed)) as process:
        _, err = process.communicate(timeout=60)
    assert (process.returncode, err) == (status, message)
    assert ("a-fewhue.png" in files()) == (not message)


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interrupted_batch_leaves_only_whole_files(stop):
    save("in/0.bmp", photo(0, 600, 400))
    for number in range(1, 200):
        os.link("in/0.bmp", f"in/{number}.bmp")
    # A shell starts background jobs with SIGINT ignored.
    listen = partial(signal.signal, getattr(signal, stop), signal.SIG_DFL)
    with start("quantize in -o out --threads 2", preexec_fn=listen) as process:
        while not list(Path().glob("out/*.png")) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(getattr(signal, stop))
        _, err = process.communicate(timeout=60)
    assert (process.returncode, err) == (130, b"fewhue: interrupted\n")
    written = list(Path("out").iterdir())
    assert 0 < len(written) < 200
    assert all(np.asarray(opened(path)).shape == (400, 600) for path in written)

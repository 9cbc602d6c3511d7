"""`fewhue compress -o DIR` leaves a tree as `cp -a` does."""

import os
import socket
import stat
import subprocess
from pathlib import Path

import numpy as np
import pytest
from cli_support import files, opened, photo, run, save, shown, start, succeed
from PIL import Image

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs modes, links and FIFOs")


def listing(root):
    def facts(path):
        status = path.lstat()
        if path.is_symlink():
            return os.readlink(path)
        time = None if path.suffix == ".png" else int(status.st_mtime)
        return stat.filemode(status.st_mode), status.st_uid, status.st_gid, time

    return {path.relative_to(root): facts(path) for path in [Path(root), *Path(root).rglob("*")]}


@pytest.fixture
def tree():
    for name in ("in/a.png", "in/private/b.png", "in/locked/c.png", "outside.png"):
        save(name)
    for name in ("in/.env", "in/run.sh", "in/locked/notes.txt"):
        Path(name).write_text("text")
    os.mkdir("in/empty")
    os.mkfifo("in/pipe.png")
    links = {"near.png": "a.png", "far.png": "../outside.png", "gone.png": "nowhere", "up": ".."}
    links |= {"latest": os.path.abspath("in/private"), "piped.gif": "pipe.png", "self": "self"}
    for name, target in links.items():
        os.symlink(target, f"in/{name}")
    modes = {"a.png": 0o600, ".env": 0o600, "run.sh": 0o755, "private": 0o700, "empty": 0o777}
    modes |= {"locked/c.png": 0o444, "locked/notes.txt": 0o400, "locked": 0o555, "": 0o750}
    for name, mode in modes.items():
        if os.getuid() == 0:
            os.chown(f"in/{name}", 1234, 1234)
        os.chmod(f"in/{name}", mode)
        os.utime(f"in/{name}", (10**9, 10**9))


def test_a_tree_comes_out_as_cp_leaves_it(tree):
    subprocess.run(["cp", "-a", "in", "copy"], check=True)
    before = files()
    succeed("compress in -o out")
    assert listing("out") == listing("copy")
    assert opened("out/locked/c.png").mode == "P"
    assert run("compress in -o out").status == 1
    succeed("compress in -o out --force")
    os.utime("out", (10**9, 10**9))  # It is the user's own folder by now.
    assert listing("out") == listing("copy")
    assert files().items() >= before.items()


@pytest.mark.parametrize("command", ["compress in", "compress in --in-place", "quantize in -o out"])
def test_a_fifo_in_a_folder_is_never_read(command):
    save("in/a.png")
    os.mkfifo("in/b.png")
    os.symlink("b.png", "in/c.png")
    with start(command) as process:
        try:
            assert process.wait(30) == 0
        finally:
            process.kill()


def test_a_link_of_an_earlier_run_is_replaced_and_not_written_through():
    save("in/v1/a.png")
    os.symlink(os.path.abspath("in/v1"), "in/latest")
    os.symlink(os.path.abspath("in/v1/a.png"), "in/b.png")
    succeed("compress in -o out")
    for link, name in ("in/latest", "in/latest/a.png"), ("in/b.png", "in/b.png"):
        os.remove(link)
        save(name, photo(1))
    save("in/latest/new.png")
    for force, status in ("", 1), ("--force", 0):
        assert run(f"compress in -o out {force}").status == status
        assert os.listdir("in/v1") == ["a.png"]
        assert np.array_equal(shown("in/v1/a.png"), photo())
    assert listing("out").keys() == listing("in").keys()
    assert not any(path.is_symlink() for path in Path("out").rglob("*"))


def test_version_control_and_sockets_are_left_out():
    for name in ("a.png", ".git/b.png", "deep/.hg/c.png", "deep/.svn/d.png"):
        save(f"in/{name}")
    for name in ("in/deep/.git", "in/.gitignore"):
        Path(name).write_text("text")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("in/socket")
    succeed("compress in -o out")
    assert sorted(map(str, listing("out"))) == [".", ".gitignore", "a.png", "deep"]


def test_hidden_pictures_keep_their_pixels_and_lose_their_location():
    exif = Image.Exif()
    exif[34853] = {18: "SECRET"}
    for name in (".a.png", ".cache/b.png"):
        save(f"in/{name}", exif=exif)
    Path("in/._a.png").write_bytes(b"\0\5\x16\7 a resource fork")
    succeed("compress in -o out")
    for name in (".a.png", ".cache/b.png"):
        assert np.array_equal(shown(f"out/{name}"), photo())
        assert b"SECRET" not in files()[f"out/{name}"]
    assert files()["out/._a.png"] == files()["in/._a.png"]


def test_an_existing_output_folder_keeps_its_rights():
    save("in/a.png")
    os.chmod("in", 0o700)
    os.mkdir("out")
    os.chmod("out", 0o1777)
    succeed("compress in -o out --force")
    assert stat.filemode(os.stat("out").st_mode) == "drwxrwxrwt"


def test_a_converted_file_keeps_its_mode_and_leaves_no_link_dangling():
    save("in/a.jpg")
    os.chmod("in/a.jpg", 0o640)
    os.symlink("a.jpg", "in/b.jpg")
    succeed("compress in -o out --format png")
    assert sorted(os.listdir("out")) == ["a.png", "b.png"]
    for name in ("out/a.png", "out/b.png"):
        assert (opened(name).format, stat.S_IMODE(os.stat(name).st_mode)) == ("PNG", 0o640)


@pytest.mark.parametrize("arguments", [". -o out", "a.png sub out -o out", ". -o ."])
def test_the_output_may_lie_among_the_inputs(arguments):
    save("a.png")
    save("sub/b.jpg")
    os.mkdir("out")
    succeed(f"compress {arguments} --force")
    first = files()
    succeed(f"compress {arguments} --force")
    assert files() == first
    assert opened("a.png" if arguments == ". -o ." else "out/a.png").mode == "P"


def test_a_file_and_a_folder_cannot_share_a_name():
    save("one/art/a.png")
    save("two/b.png")
    Path("two/art").write_text("text")
    assert run("compress one two -o out").status == 2
    assert not os.path.exists("out")

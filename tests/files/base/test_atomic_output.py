import os
import stat
import struct
from contextlib import nullcontext

import pytest

from fewhue._files.base.atomic import atomic_output

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")


def write(path, error=None):
    with atomic_output(path) as file:
        file.write(b"new")
        if error:
            raise error


@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
def test_a_failure_leaves_nothing_new_and_destroys_nothing(tmp_path, error):
    (tmp_path / "old").write_bytes(b"old")
    for name in ("old", "fresh"):
        with pytest.raises(error):
            write(tmp_path / name, error)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"old": b"old"}


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"out\.png"):
        write(tmp_path / "absent" / "out.png")


@posix_only
def test_a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode(tmp_path):
    plain, fresh, private = (tmp_path / name for name in ("plain", "fresh", "private"))
    plain.touch()
    private.touch(0o600)
    write(fresh)
    write(private)
    assert fresh.stat().st_mode == plain.stat().st_mode
    assert stat.S_IMODE(private.stat().st_mode) == 0o600


@posix_only
def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "target").write_bytes(b"old")
    (tmp_path / "link").symlink_to("target")
    write(tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "target").read_bytes() == b"new"


@posix_only
def test_a_pipe_is_written_to_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(tmp_path / "pipe")
        assert reader.read() == b"new"


def access_list(user):
    """Linux's form of: owner rw, `user` rw, group nothing, mask rw, others nothing."""
    entries = [(1, 6, -1), (2, 6, user), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def test_an_access_list_is_kept_and_none_is_gained(tmp_path):
    listed, plain = tmp_path / "listed", tmp_path / "plain"
    listed.touch()
    plain.touch()
    try:
        os.setxattr(listed, "system.posix_acl_access", access_list(1234))
        os.setxattr(tmp_path, "system.posix_acl_default", access_list(4321))
    except (AttributeError, OSError):
        pytest.skip("needs Linux's access lists")
    write(listed)
    write(plain)
    assert os.getxattr(listed, "system.posix_acl_access") == access_list(1234)
    assert "system.posix_acl_access" not in os.listxattr(plain)


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="needs files of other users")
@pytest.mark.parametrize(
    ("may_set", "mode", "expected"),
    [
        ("both", 0o660, (1234, 4321, b"new")),
        ("group", 0o660, (0, 4321, b"new")),
        ("neither", 0o660, (1234, 4321, b"old")),
        ("neither", 0o666, (0, os.name == "posix" and os.getegid(), b"new")),
    ],
)
def test_no_other_group_gains_access(tmp_path, monkeypatch, may_set, mode, expected):
    path, chown = tmp_path / "shared", os.chown
    path.write_bytes(b"old")
    path.chmod(mode)
    chown(path, 1234, 4321)

    def limited(path, owner, group):
        if may_set == "neither" or (may_set == "group" and owner != -1):
            raise PermissionError
        chown(path, owner, group)

    monkeypatch.setattr(os, "chown", limited)
    refused = expected[2] == b"old"
    with pytest.raises(PermissionError, match="group") if refused else nullcontext():
        write(path)
    assert (path.stat().st_uid, path.stat().st_gid, path.read_bytes()) == expected
    assert os.listdir(tmp_path) == ["shared"]

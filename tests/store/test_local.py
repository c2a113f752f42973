import errno
import os
import stat
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from bogglelab import InputError
from bogglelab.store import local
from bogglelab.store.locations import storage_at
from bogglelab.store.storage import AccessError
from tests.support import posix_only


def test_a_file_has_no_name_until_it_is_whole(tmp_path):
    storage = storage_at(tmp_path)
    with storage.writing("boards/a") as file:
        file.write(b"rows")
        assert storage.names("boards") == []
    with pytest.raises(KeyError), storage.writing("boards/a") as file:  # noqa: PT012
        file.write(b"half")
        raise KeyError
    assert storage.read("boards/a") == b"rows"
    assert storage.names("_tmp") == []


@posix_only("folders that can be synced")
def test_a_file_is_synced_before_its_rename_and_its_folder_after(tmp_path, monkeypatch):
    synced = []

    def fsync(descriptor):
        info = os.fstat(descriptor)
        what = "folder" if stat.S_ISDIR(info.st_mode) else f"{info.st_size} bytes"
        synced.append((what, (tmp_path / "a").exists()))

    monkeypatch.setattr(os, "fsync", fsync)
    monkeypatch.setattr(sys, "platform", "linux")
    storage_at(tmp_path).write("a", b"rows")
    assert synced == [("4 bytes", False), ("folder", True)]


@pytest.mark.parametrize(("is_supported", "first"), [(True, "F_FULLFSYNC"), (False, "fsync")])
def test_macos_is_asked_to_flush_the_drive_if_it_can(tmp_path, monkeypatch, is_supported, first):
    calls = []

    def fcntl(descriptor, command):
        if not is_supported:
            raise OSError(errno.ENOTSUP, "as on a network drive")
        calls.append(command)

    module = SimpleNamespace(fcntl=fcntl, F_FULLFSYNC="F_FULLFSYNC")
    monkeypatch.setitem(sys.modules, "fcntl", module)
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(os, "fsync", lambda _: calls.append("fsync"))
    storage_at(tmp_path).write("a", b"rows")
    assert set(calls) == {first}


@pytest.fixture
def reader(tmp_path, monkeypatch):
    """An open file, "a". Other systems are made to lock it as Windows does."""
    path = tmp_path / "a"
    path.write_bytes(b"old")

    def locking(operation):
        def refuse_while_open(*paths, **options):
            if path in paths and not file.closed:
                raise PermissionError(errno.EACCES, "Access is denied")
            return operation(*paths, **options)

        return refuse_while_open

    if sys.platform != "win32":
        monkeypatch.setattr(local, "_OPEN_FILES_ARE_LOCKED", True)
        monkeypatch.setattr(Path, "replace", locking(Path.replace))
        monkeypatch.setattr(Path, "unlink", locking(Path.unlink))
    with path.open("rb") as file:
        yield file


@pytest.mark.parametrize(
    ("change", "files"),
    [
        (lambda folder: storage_at(folder).write("a", b"new"), {"a": b"new"}),
        (lambda folder: local.replace_file(folder / "a", b"new"), {"a": b"new"}),
        (lambda folder: storage_at(folder).move("a", "b"), {"b": b"old"}),
        (lambda folder: storage_at(folder).delete(["a"]), {}),
    ],
    ids=["write", "replace_file", "move", "delete"],
)
def test_a_change_waits_for_a_reader_to_close_the_file(
    tmp_path, monkeypatch, reader, change, files
):
    monkeypatch.setattr("time.sleep", lambda _: reader.close())
    change(tmp_path)
    assert reader.closed
    assert {path.name: path.read_bytes() for path in tmp_path.glob("?")} == files


def test_a_file_that_stays_open_is_left_whole_and_the_error_says_why(tmp_path, monkeypatch, reader):
    monkeypatch.setattr("time.sleep", lambda _: None)
    with pytest.raises(AccessError, match="Close any program that has it open"):
        storage_at(tmp_path).write("a", b"new")
    assert (tmp_path / "a").read_bytes() == b"old"


@pytest.mark.parametrize("refusal", [None, errno.EPERM, errno.EINVAL])  # of Linux, and of Windows
def test_only_the_first_to_create_a_file_succeeds(tmp_path, monkeypatch, refusal):
    def refuse(*_):
        raise OSError(refusal, "as on FAT")

    if refusal:
        monkeypatch.setattr(Path, "hardlink_to", refuse)
    storage = storage_at(tmp_path)
    assert [storage.create("a", data) for data in (b"first", b"second")] == [True, False]
    assert storage.read("a") == b"first"
    assert storage.names("_tmp") == []


@pytest.mark.parametrize("location", [3, None, ["a", "b"], b"run", "", "a\0b"])
def test_what_is_no_path_is_bad_input(location):
    with pytest.raises(InputError, match="A run folder is a path or an s3:// URL, not"):
        storage_at(location)


def test_a_read_that_windows_calls_invalid_names_its_file(tmp_path):
    storage = storage_at(str(tmp_path))
    storage.write("rows", b"")
    with pytest.raises(OSError, match="rows"), storage.open("rows"):
        raise OSError(errno.EINVAL, "Invalid argument")

import errno
import os
import stat
from pathlib import Path

import pytest

from bogglelab import InputError
from bogglelab.store.locations import storage_at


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


def test_a_file_is_synced_before_its_rename_and_its_folder_after(tmp_path, monkeypatch):
    synced = []

    def fsync(descriptor):
        info = os.fstat(descriptor)
        what = "folder" if stat.S_ISDIR(info.st_mode) else f"{info.st_size} bytes"
        synced.append((what, (tmp_path / "a").exists()))

    monkeypatch.setattr(os, "fsync", fsync)
    storage_at(tmp_path).write("a", b"rows")
    assert synced == [("4 bytes", False), ("folder", True)]


@pytest.mark.parametrize("has_links", [True, False])
def test_only_the_first_to_create_a_file_succeeds(tmp_path, monkeypatch, has_links):
    def refuse(*_):
        raise OSError(errno.EPERM, "as on FAT")

    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", refuse)
    storage = storage_at(tmp_path)
    assert [storage.create("a", data) for data in (b"first", b"second")] == [True, False]
    assert storage.read("a") == b"first"
    assert storage.names("_tmp") == []


@pytest.mark.parametrize("location", [3, None, ["a", "b"], b"run", "", "a\0b"])
def test_what_is_no_path_is_bad_input(location):
    with pytest.raises(InputError, match="A run folder is a path or an s3:// URL, not"):
        storage_at(location)

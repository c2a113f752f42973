"""The one writer of `--out`. It checks a name before the work, and writes by rename after it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple, cast

from bogglelab.config.keywords import FilePath
from bogglelab.errors import InputError, RunError, error_context
from bogglelab.messages import one_of, quote_value
from bogglelab.store.board_copy import REJECTED
from bogglelab.store.claim import LOGS, SET_ASIDE
from bogglelab.store.folder import PROOF, SEARCH_ROWS
from bogglelab.store.heartbeats import LIVE
from bogglelab.store.inputs import INPUTS
from bogglelab.store.local import replace_file
from bogglelab.store.locations import storage_at
from bogglelab.store.manifest import MANIFEST, REVISIONS, ROW_FOLDERS, read_manifest
from bogglelab.store.proof_folder import RECORDS
from bogglelab.store.storage import TEMPORARY, AccessError
from bogglelab.store.tallies import SUMS, TALLIES
from bogglelab.store.word_table import WORD_TABLE
from bogglelab.values import path_text

_RUN_DEPTH = 3  # how far below its folder a run's own files lie
_RUN_NAMES = {
    *ROW_FOLDERS,
    *(MANIFEST, WORD_TABLE, REJECTED, LOGS, PROOF, RECORDS),
    *(REVISIONS, TALLIES, SUMS, INPUTS, LIVE, TEMPORARY, SET_ASIDE),
}


class FileKind(NamedTuple):
    """What a command writes. Only an existing file with one of its suffixes may be replaced."""

    suffixes: tuple[str, ...]
    takes_any_new_name: bool = False  # otherwise a new file needs one of the suffixes too
    goes_anywhere: bool = False  # to S3, or to a folder that has yet to be made
    option: str = "--out"  # that names it


class OutFile:
    """A file that a command will write. Making one refuses a name that would harm something."""

    def __init__(self, name: object, kind: FileKind, inputs: Iterable[Path] = ()) -> None:
        """`inputs` are the files and folders that the command reads."""
        with error_context(kind.option):
            self.label = path_text(name)
            self.is_url = "://" in self.label
            # Links are followed, so that the checks see the file that would be replaced.
            local = os.path.realpath(os.path.expanduser(self.label))  # noqa: PTH111 (Path's can raise)
            self.location = self.label if self.is_url else Path(local).as_posix()
            self.suffix = PurePosixPath(self.label).suffix.lower()
            self._check_place(kind)
            self._check_not_needed(inputs)
            self._check_suffix(kind)

    def __str__(self) -> str:
        return self.label

    def exists(self) -> bool:
        folder, _, name = self.location.rpartition("/")
        return storage_at(folder or "/").exists(name)

    def write(self, data: bytes) -> None:
        """Write the whole file, or leave whatever was there as it was."""
        try:
            if self.is_url:
                folder, _, name = self.location.rpartition("/")
                storage_at(folder).write(name, data)
            else:
                replace_file(Path(self.location), data)
        except OSError as error:
            reason = error.strerror or error
            raise RunError(f"Cannot write {self}: {reason}. Name another file.") from error

    def _check_place(self, kind: FileKind) -> None:
        if self.label.endswith("/") or os.path.isdir(self.location):  # noqa: PTH112 (Path's can raise)
            raise InputError(f"{quote_value(self.label)} is a folder. Name a file.")
        if self.is_url:
            storage_at(self.location)  # refuses a scheme that we cannot write to
        path = Path(self.location)
        has_folder = not self.is_url and os.access(path.parent, os.W_OK)
        is_protected = os.access(path, os.F_OK) and not (
            path.is_file() and os.access(path, os.W_OK)
        )
        if is_protected or not (has_folder or kind.goes_anywhere):
            raise InputError(f"cannot write {self}. Name a file in a folder that you can write to.")

    def _check_not_needed(self, inputs: Iterable[Path]) -> None:
        for path in [] if self.is_url else inputs:
            with suppress(OSError):
                if Path(self.location).is_relative_to(path.resolve()) or path.samefile(
                    self.location
                ):
                    raise InputError(f"{self} is an input that is being read. Name another file.")
        folder = self.location
        for _ in range(_RUN_DEPTH):
            folder, _, name = folder.rpartition("/")
            if name.lower() in _RUN_NAMES and _is_run_folder(folder):
                raise InputError(f"{self} is among a run's own files. Name another file.")

    def _check_suffix(self, kind: FileKind) -> None:
        if not kind.takes_any_new_name and self.suffix not in kind.suffixes:
            raise InputError(f"give a name that ends in {one_of(kind.suffixes)}, not {self}.")
        real_suffix = PurePosixPath(self.location).suffix.lower()
        if real_suffix not in kind.suffixes and self.exists():
            raise InputError(
                f"{self} exists, and this command replaces only a file whose name ends in "
                f"{one_of(kind.suffixes)}. Name another file, or delete that one first."
            )


def search_out_file(folder: object, inputs: Iterable[Path], *, overwrite: bool) -> OutFile:
    """Return the file for a search's boards, in a folder that must hold nothing else."""
    storage = storage_at(cast(FilePath, folder))
    storage.require_usable()
    subfolder, name = SEARCH_ROWS.split("/")
    files = storage.names(subfolder)
    if set(storage.names()) - {subfolder} or set(files) - {name}:
        raise InputError(f"{storage.label} holds something else. Choose a new or empty folder.")
    if files and not overwrite:
        raise InputError(
            f"{storage.label} holds an earlier search. Choose another folder, or overwrite it."
        )
    kind = FileKind((".parquet",), goes_anywhere=True)
    return OutFile(f"{storage.location}/{SEARCH_ROWS}", kind, inputs)


def _is_run_folder(folder: str) -> bool:
    if folder in ("", "s3:", "s3:/"):
        return False
    storage = storage_at(folder)
    try:
        if storage.names(REVISIONS) or storage.exists(PROOF):
            return True
        return read_manifest(storage) is not None
    except AccessError:
        return False
    except InputError:  # a later version wrote it
        return True

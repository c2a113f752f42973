"""A search's boards as a Parquet folder."""

import json
import os
from collections.abc import Mapping

import pyarrow as pa

from bogglelab.errors import InputError
from bogglelab.store.folder import SEARCH_ROWS
from bogglelab.store.locations import storage_at
from bogglelab.store.parquet import write_parquet
from bogglelab.store.storage import TEMPORARY

_FOLDER, _FILE = SEARCH_ROWS.split("/")


class Destination:
    """The folder for a search's boards. It is checked first, so that no search is in vain."""

    def __init__(self, folder: str | os.PathLike[str], *, overwrite: bool) -> None:
        self._storage = storage = storage_at(folder)
        storage.require_usable()
        files = storage.names(_FOLDER)
        if set(storage.names()) - {_FOLDER, TEMPORARY} or set(files) - {_FILE}:
            raise InputError(f"{storage.label} holds something else. Choose a new or empty folder.")
        if files and not overwrite:
            raise InputError(
                f"{storage.label} holds an earlier search. Choose another folder, or overwrite it."
            )

    def __str__(self) -> str:
        return self._storage.shown(_FOLDER)

    def write(self, table: pa.Table, attrs: Mapping[str, object]) -> None:
        with self._storage.writing(f"{_FOLDER}/{_FILE}") as file:
            write_parquet(file, table.schema, [table], {b"PANDAS_ATTRS": json.dumps(attrs)})
        self._storage.remove_if_empty(TEMPORARY)

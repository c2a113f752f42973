"""`score_boards` and `tiles`: many boards in memory, as DataFrames."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from bogglelab.boards.scorers import scorer_for
from bogglelab.boards.typed_boards import apply_bonuses, numbered_batches, read_many
from bogglelab.config.output_keys import COLUMNS
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.config.settings import Settings
from bogglelab.config.source_keys import COLUMN
from bogglelab.errors import InputError
from bogglelab.game.board import MAX_TILES, Board, BoardBatch, Boards, Shape
from bogglelab.game.rules import Rules
from bogglelab.generate.board_text import board_strings
from bogglelab.messages import quote_value
from bogglelab.parallel import ThreadPool
from bogglelab.readers.board_items import read_as_written
from bogglelab.readers.dataframes import as_column, is_from_bogglelab, is_table, named_columns
from bogglelab.readers.tables import is_heading, position_in
from bogglelab.results.columns import Column
from bogglelab.results.frames import to_series
from bogglelab.results.scored_batch import row_schema
from bogglelab.solver.limits import BATCH_SIZE
from bogglelab.store.open_settings import open_settings

log = logging.getLogger(__name__)

_LEAST_FOR_A_THREAD = 1000


def score_frame(
    settings: Settings, boards: object, *, words: bool, workers: object
) -> pd.DataFrame:
    """Score boards from a table, a column or any iterable, and keep a pandas index."""
    pool = ThreadPool(workers)
    config = open_settings(
        settings, "score_boards", [COLUMNS, COLUMN] if is_table(boards) else [COLUMNS]
    )
    items, bonuses = board_items(boards, config), _column_headed(boards, "bonuses")
    if bonuses is not None and not config.rules.letter_values:
        log.warning("The column of bonuses counts only with letter_values.")
        bonuses = None
    chunks = read_many(config, items, bonuses, is_stored=is_from_bogglelab(boards))
    chunks = apply_bonuses(config, chunks, deal=True)
    has_bonuses = bonuses is not None or any(chunk.bonuses is not None for chunk in chunks)
    columns = config.columns(bonuses=has_bonuses, words=words)
    values = {}
    if _is_stored_text(items, chunks):
        values["board"] = items.array.copy()  # which shares Arrow's buffers
    values |= _score_columns(
        config.rules, chunks, [c for c in columns if c.name not in values], pool
    )
    frame = _indexed_like(
        items, pd.DataFrame({c.name: values[c.name] for c in columns}, copy=False)
    )
    frame.attrs = {"rules": str(config.rules)}
    return frame


def tile_frame(boards: object) -> pd.DataFrame:
    """Split boards of one shape into a categorical column for each cell."""
    items = board_items(boards)
    found = read_as_written(items, is_stored=is_from_bogglelab(boards))
    if found is None:
        return _indexed_like(items, pd.DataFrame())
    kind = pd.CategoricalDtype(list(found.tiles))
    columns = {
        f"r{row}c{col}": pd.Categorical.from_codes(codes.astype(np.int16), dtype=kind)
        for (row, col), codes in zip(np.ndindex(found.shape), found.codes.T, strict=True)
    }
    return _indexed_like(items, pd.DataFrame(columns))


def _is_stored_text(items: object, chunks: list[Boards]) -> bool:
    """Say whether a Series is exactly the boards' stored text, which the result can then share."""
    if not (isinstance(items, pd.Series) and isinstance(items.array, pd.arrays.ArrowStringArray)):
        return False
    given = pa.table({"board": items})["board"]
    return items.dtype == "str" and all(
        given.slice(ids[0], len(ids))
        .combine_chunks()
        .equals(board_strings(boards).cast(given.type))
        for ids, boards, _ in numbered_batches(chunks)
    )


def _score_columns(
    rules: Rules, chunks: list[Boards], columns: Sequence[Column], pool: ThreadPool
) -> dict[str, Any]:
    """Compute each column by name. Numbers go straight to their place, and are never held twice."""
    count = sum(map(len, chunks))
    texts = [column for column in columns if column.type != "int64"]
    numbers = {c.name: np.zeros(count, np.int64) for c in columns if c not in texts}
    size = min(BATCH_SIZE, max(-(-count // pool.workers), _LEAST_FOR_A_THREAD))
    batches = [piece for batch in _by_shape(chunks, size) for piece in batch.split(size)]
    scorer, list_words = scorer_for(rules, columns), any(c.name == "words" for c in texts)

    def score(batch: BoardBatch) -> pa.Table:
        [scored] = scorer.score_each(batch, pool.pause)
        ids = batch.ids
        place = slice(ids[0], ids[-1] + 1) if ids[-1] - ids[0] < len(ids) else ids
        for name, column in numbers.items():
            if scored.numbers(name).any():  # pages that stay zero cost nothing
                column[place] = scored.numbers(name)
        pieces = scorer.with_words(scored, pool.pause) if list_words else [scored]
        return pa.concat_tables(piece.table(texts) for piece in pieces)

    with pool.running():
        table = pa.concat_tables([row_schema(texts).empty_table(), *pool.map(score, batches)])
    scorer.free_spare_solvers()
    if len({chunk.shape for chunk in chunks}) > 1:
        table = table.take(np.argsort(np.concatenate([batch.ids for batch in batches])))
    return numbers | {name: to_series(table[name]) for name in table.column_names}


def _by_shape(chunks: list[Boards], size: int) -> Iterator[BoardBatch]:
    """Join small chunks of one shape, since each batch has a fixed cost."""
    by_shape: dict[Shape, list[BoardBatch]] = defaultdict(list)
    for batch in numbered_batches(chunks):
        by_shape[batch.boards.shape].append(batch)
    for batches in by_shape.values():
        can_join = len({tile for batch in batches for tile in batch.boards.tiles}) <= MAX_TILES
        if can_join and any(len(batch.ids) < size for batch in batches[:-1]):
            yield BoardBatch.concatenated(batches)
        else:
            yield from batches


def board_items(boards: object, config: ResolvedConfig | None = None) -> Any:
    """Return the boards as something that can be gone through twice."""
    if is_table(boards):
        wanted, found = config.draft[COLUMN] if config else None, _column_headed(boards, "board")
        # A config's column is that of its file, and a run's rows have only `board`.
        if config and wanted and (config.given[COLUMN] or found is None):
            headings, columns = zip(*named_columns(boards), strict=True)
            return columns[position_in(headings, wanted, "The DataFrame")]
        if found is None:
            raise InputError('The DataFrame has no column "board". Pass the column of boards.')
        return found
    if isinstance(boards, str | Board):
        return [boards]
    if not isinstance(boards, Iterable) or isinstance(boards, bytes):
        raise InputError(f"{quote_value(boards)} is not a list or a Series of boards.")
    return as_column(boards) if isinstance(boards, Sized) else list(boards)


def _column_headed(table: object, heading: str) -> Any:
    """Return the first column with that heading, or else with it in another case, or None."""
    columns = named_columns(table) if is_table(table) else []
    matches = [column for column in columns if is_heading(column[0], heading)]
    return min(matches, key=lambda column: column[0] != heading)[1] if matches else None


def _indexed_like(items: object, frame: pd.DataFrame) -> pd.DataFrame:
    if isinstance(items, pd.Series):
        frame.index = items.index
    return frame

"""Roll, score and split many boards at once, with pandas."""

import logging
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Sized
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bogglelab.boards.stored_form import from_stored_form
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.config.source_keys import COLUMN
from bogglelab.errors import InputError, error_context
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.arrow_arrays import Integers
from bogglelab.game.board import MAX_TILES, Board, Boards, Shape, tile_set
from bogglelab.generate.board_text import board_strings
from bogglelab.messages import quote_value
from bogglelab.parallel import MAX_WORKERS, usable_cores
from bogglelab.readers.board_items import parse_boards
from bogglelab.readers.tables import is_heading, position_in
from bogglelab.results.columns import Column
from bogglelab.results.scored_batch import ScoredBatch, row_schema
from bogglelab.solver.limits import BATCH_SIZE
from bogglelab.values import whole_number

log = logging.getLogger(__name__)

_MOST_IN_MEMORY = 10**9
_LEAST_FOR_A_THREAD = 1000


def roll(
    count: int, *, config: Any = None, variant: str | None = None, **boards: Any
) -> "pd.Series[str]":
    """Roll a run's first `count` boards. The seed is in `.attrs["seed"]`.

    `config` is a config's path, a dict or a run folder, and `boards` are its keys:
    `seed=1`, `dice="classic"`, `letters="uniform"`, `rows=5`.
    """
    with error_context("count"):
        ids = range(whole_number(count, 0, _MOST_IN_MEMORY))
    setup = ResolvedConfig.from_keywords(config, boards, variant)
    strings = pa.chunked_array(list(map(board_strings, setup.rolled(ids))), pa.string())
    series: pd.Series[str] = strings.to_pandas().rename("board")
    if setup.source.has_bonuses:
        log.info("These are only the tiles. score_boards adds the bonuses of the same settings.")
    series.attrs = {"source": str(setup.source), "seed": setup.seed}
    return series


def score_boards(
    boards: Iterable[Any],
    *,
    config: Any = None,
    words: bool = False,
    workers: int | None = 1,
    variant: str | None = None,
    **rules: Any,
) -> pd.DataFrame:
    """Solve boards at batch speed: a row each, with a run's columns and the index of the input.

    `boards` is any iterable, or a DataFrame with a column `board`, and perhaps `bonuses`.
    `words=True` adds each board's words, and `workers=None` uses every core. `config` is a
    config's path, a dict or a run folder, and `rules` are its keys: `dictionary="us"`,
    `tags={"rude": "blocked.txt"}`, `columns=["cells_used"]`.
    """
    with error_context("workers"):
        workers = usable_cores() if workers is None else whole_number(workers, 1, MAX_WORKERS)
    setup = ResolvedConfig.from_keywords(config, rules, variant)
    setup.refuse_log_keys()
    items, more = _items(boards, setup), dict[str, Any]()
    if isinstance(boards, pd.DataFrame) and (named := _headed(boards, "bonuses")) is not None:
        if setup.rules.letter_values:
            more["bonuses"] = named
        else:
            log.warning("The column of bonuses counts only with letter_values.")
    chunks, texts = (None if more else _stored(items, setup)) or (setup.boards(items, **more), None)
    chunks = setup.with_bonuses(chunks, deal=True)
    has_bonuses = bool(more) or any(chunk.bonuses is not None for chunk in chunks)
    columns = setup.columns(bonuses=has_bonuses, words=words)
    data = {} if texts is None else {"board": texts.to_pandas()}
    data |= _scored(setup, chunks, [c for c in columns if c.name not in data], workers)
    frame = _indexed_like(items, pd.DataFrame({c.name: data[c.name] for c in columns}, copy=False))
    frame.attrs = {"rules": str(setup.rules)}
    return frame


def _scored(
    setup: ResolvedConfig, chunks: list[Boards], columns: Sequence[Column], workers: int
) -> dict[str, Any]:
    """Each column by name. Numbers go straight to their place, and so are never held twice."""
    count, texts = sum(map(len, chunks)), [column for column in columns if column.type != "int64"]
    numbers = {c.name: np.zeros(count, np.int64) for c in columns if c not in texts}
    size = min(BATCH_SIZE, max(-(-count // workers), _LEAST_FOR_A_THREAD))
    batches, tables = list(_batches_by_shape(chunks, size)), {}
    workers, stopped = max(1, min(workers, len(batches))), threading.Event()

    def pause() -> None:
        if stopped.is_set():
            raise CancelledError

    def work(thread: int) -> None:
        solver, words = setup.solver_for(columns, thread), any(c.name == "words" for c in texts)
        for number in range(thread, len(batches), workers):
            ids, boards = batches[number]
            solved = ScoredBatch(
                ids, boards, solver.score(boards, words=words, pause=pause), setup.rules
            )
            place = slice(ids[0], ids[-1] + 1) if ids[-1] - ids[0] < len(ids) else ids
            for name, column in numbers.items():
                if solved.numbers(name).any():  # pages that stay zero cost nothing
                    column[place] = solved.numbers(name)
            tables[number] = solved.table(texts)

    with ThreadPoolExecutor(workers) as pool:
        try:
            others = [pool.submit(work, thread) for thread in range(1, workers)]
            work(0)
            for other in others:
                other.result()
        finally:
            stopped.set()
    table = pa.concat_tables([row_schema(texts).empty_table(), *map(tables.get, sorted(tables))])
    if len({chunk.shape for chunk in chunks}) > 1:
        table = table.take(np.argsort(np.concatenate([ids for ids, _ in batches])))
    return numbers | {name: table[name].to_pandas() for name in table.column_names}


def _stored(items: Any, setup: ResolvedConfig) -> tuple[list[Boards], pa.ChunkedArray] | None:
    """The boards and their texts, if there are many and they are all in stored form already."""
    if len(items) < BATCH_SIZE:
        return None
    try:
        texts = pa.table({"board": pa.array(items, pa.large_string())})["board"]
        shape = setup.bare_board(texts[0].as_py()).shape
    except (pa.ArrowException, TypeError, ValueError):  # the parser will say what is wrong
        return None
    chunks = []
    for start in range(0, len(texts), BATCH_SIZE):
        part = pa.concat_arrays(texts[start : start + BATCH_SIZE].chunks)
        if (boards := from_stored_form(part, shape, setup.alphabet)) is None:
            return None
        chunks.append(boards)
    return chunks, texts


def tiles(boards: Iterable[Any]) -> pd.DataFrame:
    """A categorical column for each cell (r0c0, r0c1, …), and a Series' index.

    Tiles are taken as they are written, so a run's Q and Ñ stay what they were.
    """
    items = _items(boards)
    chunks = list(parse_boards(items, Alphabet(keep_letters=_accented(items), q_is_qu=False)))
    shapes = list(dict.fromkeys(chunk.shape for chunk in chunks))
    if len(shapes) > 1:
        raise InputError(f"The boards are both {shapes[0]} and {shapes[1]}. Give one shape.")
    if not chunks:
        return _indexed_like(items, pd.DataFrame())
    joined = _joined(chunks)
    kind = pd.CategoricalDtype(list(joined.tiles))
    columns = {
        f"r{row}c{col}": pd.Categorical.from_codes(column.astype(np.int16), dtype=kind)
        for (row, col), column in zip(np.ndindex(shapes[0]), joined.codes.T, strict=True)
    }
    return _indexed_like(items, pd.DataFrame(columns))


def _batches_by_shape(chunks: list[Boards], size: int) -> Iterator[tuple[Integers, Boards]]:
    """Batches and their boards' positions. Like shapes go together, since a batch has a cost."""
    by_shape: dict[Shape, list[tuple[Integers, Boards]]] = defaultdict(list)
    done = 0
    for chunk in chunks:
        by_shape[chunk.shape].append((np.arange(done, done + len(chunk)), chunk))
        done += len(chunk)
    for parts in by_shape.values():
        positions, alike = zip(*parts, strict=True)
        can_join = len({tile for chunk in alike for tile in chunk.tiles}) <= MAX_TILES
        if can_join and any(len(chunk) < size for chunk in alike[:-1]):
            parts[:] = [(np.concatenate(positions), _joined(alike))]
        for ids, boards in parts:
            for start in range(0, len(boards), size):
                yield ids[start : start + size], boards.take(slice(start, start + size))


def _joined(chunks: Sequence[Boards]) -> Boards:
    seen = tile_set(tile for chunk in chunks for tile in chunk.tiles)
    codes = np.concatenate([chunk.recoded(seen).codes for chunk in chunks])
    bonuses = [chunk.bonuses for chunk in chunks if chunk.bonuses is not None]
    return Boards(chunks[0].shape, seen, codes, np.concatenate(bonuses) if bonuses else None)


def _headed(frame: pd.DataFrame, heading: str) -> "pd.Series[Any] | None":
    """The first column with that heading, or else with it in another case."""
    names = list(map(str, frame.columns))
    places = [n for n, name in enumerate(names) if is_heading(name, heading)]
    return frame.iloc[:, min(places, key=lambda n: names[n] != heading)] if places else None


def _items(boards: Any, setup: ResolvedConfig | None = None) -> Any:
    """The boards as something that can be read twice."""
    if isinstance(boards, pd.DataFrame):
        column = setup.draft[COLUMN] if setup else None
        named = _headed(boards, "board")
        # A config's column is that of its file, and a run's rows have only `board`.
        if setup and column and (setup.given[COLUMN] or named is None):
            return boards.iloc[:, position_in([*map(str, boards.columns)], column, "The DataFrame")]
        if named is None:
            raise InputError('The DataFrame has no column "board". Pass the column of boards.')
        return named
    if isinstance(boards, str | Board):
        return [boards]
    if not isinstance(boards, Iterable) or isinstance(boards, bytes):
        raise InputError(f"{quote_value(boards)} is not a list or a Series of boards.")
    return boards if isinstance(boards, Sized) else list(boards)


def _indexed_like(items: Any, frame: pd.DataFrame) -> pd.DataFrame:
    if isinstance(items, pd.Series):
        frame.index = items.index
    return frame


def _accented(items: Any) -> str:
    """The letters beyond ASCII that the boards hold."""
    try:
        column = pa.array(items, pa.large_string())
        texts = column.filter(pc.invert(pc.string_is_ascii(column))).to_pylist()
    except (pa.ArrowException, TypeError):  # not plain strings
        texts = map(str, items)
    return "".join(sign for sign in set("".join(texts)) if sign.isalpha() and not sign.isascii())

"""Boards that a user types or passes in, read under some settings and given their bonuses."""

import logging
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeVar

from bogglelab.config.draft import InputFile
from bogglelab.config.layout_keys import COLS, LAYOUT, ROWS, add_bonuses, layout_of, sets_bonuses
from bogglelab.config.resolved_config import ResolvedConfig, check_playable
from bogglelab.config.source_keys import board_columns
from bogglelab.config.word_keys import ENCODING
from bogglelab.errors import InputError, error_context
from bogglelab.game.board import Board, BoardBatch, Boards
from bogglelab.game.sources import Letters
from bogglelab.readers.board_files import in_file
from bogglelab.readers.board_items import in_order, parse_board, parse_boards
from bogglelab.readers.board_parser import BoardParser
from bogglelab.readers.board_tables import RawBoards

log = logging.getLogger(__name__)

T = TypeVar("T")

_BONUS_ADVICE = 'Give the places of a board\'s own, as in --bonuses "..d./T.../...D/.t..".'


def read_tiles(config: ResolvedConfig, written: object) -> Board:
    """Read one board, from text or from a list of rows, and give it no bonuses."""
    if isinstance(written, str):
        return in_shape(config, partial(parse_board, written, config.alphabet))
    return next(iter(read_many(config, [written])[0]))


def read_board(config: ResolvedConfig, written: object, *, deal: bool = False) -> Board:
    """Read one board, and give it the bonuses of the settings as `apply_bonuses` does."""
    [boards] = apply_bonuses(config, [Boards.of([read_tiles(config, written)])], deal=deal)
    return next(iter(boards))


def read_many(
    config: ResolvedConfig,
    items: Iterable[object],
    bonuses: Iterable[object] | None = None,
    *,
    is_stored: bool = False,
) -> list[Boards]:
    """Read boards from memory, in chunks of one shape. `items` may be gone through twice."""

    def read(rows: int | None, cols: int | None) -> list[Boards]:
        return list(
            parse_boards(
                items, config.alphabet, rows=rows, cols=cols, bonuses=bonuses, is_stored=is_stored
            )
        )

    return in_shape(config, read)


def read_file(config: ResolvedConfig, file: str, option: str = "--file") -> list[Boards]:
    """Read a whole file, or standard input for "-", so that a bad line comes before any output."""
    return with_file(config, file, lambda raw, parser: list(in_order(raw, parser)), option=option)


def with_file(
    config: ResolvedConfig,
    file: str,
    use: Callable[[Iterable[RawBoards], BoardParser], T],
    *,
    option: str = "--file",
    carry: bool = False,
) -> T:
    """Give `use` the rows of a file of boards. With `carry`, they have every other column too."""
    column, bonuses, _ = board_columns(config.draft)

    def read(path: Path, rows: int | None, cols: int | None) -> T:
        parser = BoardParser(config.alphabet, rows, cols, column, bonuses, carry or ())
        return use(in_file(path, parser, config.draft[ENCODING]), parser)

    with error_context(option):
        path = None if file == "-" else InputFile.at(file, Path()).existing()
    if path and path.is_dir():
        from bogglelab.store.source_runs import check_source_run  # which imports Arrow

        check_source_run(path)
    if path and (path.is_file() or path.is_dir()):
        return in_shape(config, partial(read, path))
    with tempfile.TemporaryDirectory() as folder:  # a pipe can be read only once
        copy, name = Path(folder, "boards"), str(path or "standard input")
        with copy.open("wb") as target, path.open("rb") if path else sys.stdin.buffer as pipe:
            if _is_endless(pipe):
                raise InputError(f"{name} is a device, not a file of boards.")
            shutil.copyfileobj(pipe, target)
        try:
            return in_shape(config, partial(read, copy))
        except InputError as error:
            raise InputError(str(error).replace(str(copy), name)) from None


def apply_bonuses(config: ResolvedConfig, chunks: list[Boards], *, deal: bool) -> list[Boards]:
    """Give the bonuses of the settings to boards that brought none.

    With `deal`, random ones fall as in a run of these boards. Otherwise they are left out.
    """
    if any(chunk.bonuses is not None for chunk in chunks):
        if sets_bonuses(config.given):
            raise InputError("The boards bring their own bonuses. Do not give others too.")
        return chunks
    if not sets_bonuses(config.draft):
        return chunks

    from bogglelab.generate.roller import with_bonuses

    shapes = {chunk.shape for chunk in chunks}
    sources = {shape: add_bonuses(Letters(shape, ()), config.draft) for shape in shapes}
    for source in sources.values():
        check_playable(source, config.rules)
    is_random = any(source.random_bonuses for source in sources.values())
    if is_random and not deal:
        if sets_bonuses(config.given):
            raise InputError(f"Counts of bonuses are for random boards. {_BONUS_ADVICE}")
        log.warning("The settings place bonuses at random, so none count here. %s", _BONUS_ADVICE)
        return chunks
    seed = config.seed if is_random else None
    return [
        with_bonuses(boards, sources[boards.shape], seed, int(ids[0]))
        for ids, boards, _ in numbered_batches(chunks)
    ]


def numbered_batches(chunks: Iterable[Boards]) -> Iterator[BoardBatch]:
    """Give boards their positions as ids."""
    done = 0
    for chunk in chunks:
        yield BoardBatch.numbered(chunk, done)
        done += len(chunk)


def in_shape(config: ResolvedConfig, read: Callable[..., T]) -> T:
    """Call `read(rows=, cols=)`. A config's shape is a hint, but an override is a demand."""
    hinted = {"rows": config.draft[ROWS], "cols": config.draft[COLS]}
    if config.draft[LAYOUT] != "none":
        hinted = layout_of(config.draft).shape._asdict()
    demanded = {"rows": config.given[ROWS], "cols": config.given[COLS]}
    if hinted != demanded:
        with suppress(InputError):
            return read(**hinted)
    return read(**demanded)


def _is_endless(pipe: BinaryIO) -> bool:
    """Say whether it is a device such as /dev/zero. A terminal is not, since its user ends it."""
    with suppress(OSError):
        return stat.S_ISCHR(os.fstat(pipe.fileno()).st_mode) and not pipe.isatty()
    return False

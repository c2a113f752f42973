"""A pass over many rows: in pieces of bounded size, on a few threads, with progress if slow."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from bogglelab.parallel import ThreadPool, usable_cores
from bogglelab.progress import Progress

T = TypeVar("T")
Piece = TypeVar("Piece")

_PIECE_VALUES = 1 << 20  # rows times columns
_MOST_THREADS = 4


def cut_into_pieces(spans: Iterable[range], columns: int) -> list[range]:
    """Cut ranges of boards into pieces whose columns take a few megabytes."""
    size = _PIECE_VALUES // max(columns, 2)
    return [span[at : at + size] for span in spans for at in range(0, len(span), size)]


def each_piece(work: Callable[[Piece], T], pieces: Sequence[Piece], activity: str) -> Iterator[T]:
    """Do the work on each piece, and yield the results in order."""
    pool = ThreadPool(min(usable_cores(), _MOST_THREADS) if len(pieces) > 1 else 1)
    done = 0
    with pool.running(lambda: Progress(activity, done, len(pieces))):
        for result in pool.map(work, pieces):
            done += 1
            yield result

"""The ways to spell a word with a source's tiles, some rolled and some fixed by its layout."""

from collections.abc import Iterator
from itertools import islice
from typing import TypeVar

import numpy as np

from bogglelab.errors import InputError
from bogglelab.explore.odds.paths import Flags
from bogglelab.explore.sampler.supply import Supply
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.rollable import bottleneck
from bogglelab.game.tiling import Tiling
from bogglelab.messages import counted

NumberedCut = tuple[int, ...]  # a cut of a word, with each piece as its number
# For each step of a cut, OPEN if a rolled tile takes it, or else its piece, from a fixed tile.
Pattern = tuple[int, ...]
OPEN = -1

MOST_WAYS = 2000
_MOST_STARTS = 25 * MOST_WAYS

T = TypeVar("T")


class WordPatterns:
    """Finds a word's cuts, and for each the patterns of rolled and fixed tiles that fit it."""

    def __init__(
        self, supply: Supply, alphabet: Alphabet, touching: Flags, any_order: bool
    ) -> None:
        spelled = [alphabet.spellings(tile) for tile in supply.tiles]
        self.pieces = sorted({piece for pieces in spelled for piece in pieces})
        flags = [[piece in pieces for pieces in spelled] for piece in self.pieces]
        self.spells = np.array(flags, np.bool_).reshape(len(self.pieces), len(spelled))
        self._numbers = {piece: n for n, piece in enumerate(self.pieces)}
        self._tiling = Tiling(self.pieces)
        self._touching, self._any_order = touching, any_order
        is_open = np.isin(np.arange(len(supply.layout)), supply.open_cells)
        # [step of a pattern, cell]. OPEN picks the last row.
        self.allowed: Flags = np.vstack([self.spells[:, supply.layout] & ~is_open, is_open])
        self._open_count = len(supply.open_cells)
        self._fixed = [tuple(alphabet.spellings(tile)) for _, tile in supply.source.fixed]
        self._cells = int(self.allowed.any(axis=0).sum())

    def cuts(self, word: str) -> list[NumberedCut]:
        """List the word's cuts. In any-order play their order means nothing, so they are sorted."""
        found = _listed(word, self._tiling.cuts(word, self._cells))
        cuts = [tuple(map(self._numbers.__getitem__, cut)) for cut in found]
        return sorted({tuple(sorted(cut)) for cut in cuts}) if self._any_order else cuts

    def ways(self, word: str, cuts: list[NumberedCut]) -> list[tuple[NumberedCut, Pattern]]:
        """Each cut, with each choice of the steps that fixed tiles take."""
        if self._cells == self._open_count:
            return [(cut, (OPEN,) * len(cut)) for cut in cuts]
        everywhere = np.ones(len(self._touching), np.bool_)
        starts = ((cut, start) for cut in cuts for start in self._starts(cut, (), everywhere))
        tried = _listed(word, starts, _MOST_STARTS)
        return _listed(word, ((cut, start) for cut, start in tried if len(start) == len(cut)))

    def why_not(self, word: str) -> str:
        """Say why a word has no cut."""
        if (fewest := self._tiling.fewest_pieces(word)) is not None:
            return f"it needs {counted(fewest, 'tile')}, and a board has {self._cells}"
        letter = word[self._tiling.spelled_letters(word)]
        within = " or ".join(piece for piece in self._tiling.long_pieces if letter in piece)
        return f"{letter} comes only as {within}" if within else f"no tile has {letter}"

    def _starts(self, cut: NumberedCut, pattern: Pattern, reach: Flags) -> Iterator[Pattern]:
        """Yield whole patterns and their starts, so that dead ends count towards the limit too."""
        yield pattern
        if len(pattern) == len(cut):
            return
        for step in (OPEN, cut[len(pattern)]):
            cells, longer = reach & self.allowed[step], (*pattern, step)
            if cells.any() and self._has_room(longer):
                yield from self._starts(cut, longer, self._touching[cells].any(axis=0))

    def _has_room(self, pattern: Pattern) -> bool:
        """Say whether each step can have a cell of its own. A blank serves only one of them."""
        if pattern[-1] == OPEN:
            return pattern.count(OPEN) <= self._open_count
        fixed = tuple(self.pieces[step] for step in pattern if step != OPEN)
        return not bottleneck(self._fixed, fixed)


def _listed(word: str, ways: Iterator[T], most: int = MOST_WAYS) -> list[T]:
    listed = list(islice(ways, most + 1))
    if len(listed) > most:
        raise InputError(
            f"These tiles spell {word} in over {MOST_WAYS:,} ways, which is too many to work out "
            "its odds. Use `run`, with `words = true`, to count the boards that hold it."
        )
    return listed

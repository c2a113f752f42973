"""The ways to cut a word into the pieces that tiles spell.

A *piece* is what one tile adds to a word, such as T or QU. With the pieces Q, QU, U, I and T, the
word QUIT has two *cuts*: QU, I, T and Q, U, I, T.
"""

import math
from collections.abc import Callable, Iterable, Iterator

from bogglelab.game.words import MAX_WORD_LETTERS

Cut = tuple[str, ...]


class Tiling:
    """Cuts words into a given set of pieces, trying the pieces in the order given."""

    def __init__(self, pieces: Iterable[str]) -> None:
        self._ranks = {piece: rank for rank, piece in enumerate(pieces)}
        self._lengths = sorted(set(map(len, self._ranks)))
        self.long_pieces = [piece for piece in self._ranks if len(piece) > 1]

    def cuts(self, word: str, most_pieces: int = MAX_WORD_LETTERS) -> Iterator[Cut]:
        """Yield each cut of the word that has at most `most_pieces`. There may be very many."""
        if not self._has_long_piece(word):
            if len(word) <= most_pieces and self._ranks.keys() >= set(word):
                yield tuple(word)
            return
        fewest = self._fewest_from(word)

        def completions(start: int, cut: Cut) -> Iterator[Cut]:
            if start == len(word):
                yield cut
            for piece in self._pieces_at(word, start):
                end = start + len(piece)
                if len(cut) + 1 + fewest[end] <= most_pieces:
                    yield from completions(end, (*cut, piece))

        yield from completions(0, ())

    def has_cut(self, word: str, is_allowed: Callable[[Cut], bool]) -> bool:
        """Say whether some cut passes a test that ignores the order of the pieces.

        Adding pieces to a set that fails must never make it pass. That lets the search try each set
        of pieces once, where `cuts` would list every order.
        """
        if not self._has_long_piece(word):
            return any(map(is_allowed, self.cuts(word)))
        waiting: list[tuple[Cut, int]] = [((), 0)]
        seen = set()
        while waiting:
            used, start = waiting.pop()
            if start == len(word):
                return True
            for piece in self._pieces_at(word, start):
                longer = tuple(sorted((*used, piece)))
                if longer not in seen and is_allowed(longer):
                    waiting.append((longer, start + len(piece)))
                seen.add(longer)
        return False

    def fewest_pieces(self, word: str) -> int | None:
        """Return the size of the word's shortest cut, or None if it has no cut."""
        fewest = self._fewest_from(word)[0]
        return None if math.isinf(fewest) else int(fewest)

    def spelled_letters(self, word: str) -> int:
        """Count the letters of the longest start of the word that has a cut."""
        reached = {0}
        for start in range(len(word)):
            if start in reached:
                reached.update(start + len(piece) for piece in self._pieces_at(word, start))
        return max(reached)

    def _has_long_piece(self, word: str) -> bool:
        return any(piece in word for piece in self.long_pieces)

    def _pieces_at(self, word: str, start: int) -> list[str]:
        candidates = {word[start : start + length] for length in self._lengths}
        return sorted(candidates & self._ranks.keys(), key=self._ranks.__getitem__)

    def _fewest_from(self, word: str) -> list[float]:
        """For each position, the fewest pieces that spell the rest of the word, or infinity."""
        fewest = [math.inf] * len(word) + [0]
        for start in reversed(range(len(word))):
            for piece in self._pieces_at(word, start):
                fewest[start] = min(fewest[start], 1 + fewest[start + len(piece)])
        return fewest

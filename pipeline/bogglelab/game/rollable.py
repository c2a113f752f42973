"""What a set of dice can show. Each die shows one face, so this is bipartite matching."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from bogglelab.game.alphabet import BLOCKED, Alphabet
from bogglelab.game.sources import Die
from bogglelab.game.words import WordList


def can_show(dice: Sequence[Die], tiles: Iterable[str]) -> bool:
    return not bottleneck(dice, tiles)


def bottleneck(dice: Sequence[Die], tiles: Iterable[str]) -> set[str]:
    """Tiles that between them need more dice than carry them. Empty if all can be shown."""
    hand = _Hand(dice)
    for tile in tiles:
        if not hand.show(tile, tried := {tile}):
            return tried
    return set()


def can_spell(dice: Sequence[Die], word: str, alphabet: Alphabet, cells: int | None = None) -> bool:
    """Whether some faces, on at most `cells` of the dice, spell a folded word."""
    return _Speller(dice, alphabet, cells).spells(word)


def spellable(
    dice: Sequence[Die], words: WordList, alphabet: Alphabet, cells: int | None = None
) -> WordList:
    return WordList.of(filter(_Speller(dice, alphabet, cells).spells, words.words))


class _Hand:
    """Dice, some of which have been turned to show a tile."""

    def __init__(self, dice: Sequence[Die]) -> None:
        self.showing: list[str | None] = [None] * len(dice)
        self._carriers: dict[str, list[int]] = defaultdict(list)
        for number, die in enumerate(dice):
            for face in set(die):
                self._carriers[face].append(number)

    def show(self, tile: str, tried: set[str]) -> bool:
        """Turn a free die to `tile`, or free one by moving its tile to another die."""
        showing, carriers = self.showing, self._carriers[tile]
        for die in carriers:
            if showing[die] is None:
                showing[die] = tile
                return True
        for die in carriers:
            if (other := showing[die]) is not None and other not in tried:
                tried.add(other)
                if self.show(other, tried):
                    showing[die] = tile
                    return True
        return False

    def hide(self, tile: str) -> None:
        self.showing[self.showing.index(tile)] = None


class _Speller:
    def __init__(self, dice: Sequence[Die], alphabet: Alphabet, cells: int | None) -> None:
        self._hand = _Hand(dice)
        self._cells = cells or len(dice)
        self._starting: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for face in sorted({face for die in dice for face in die} - {BLOCKED}):
            letters = alphabet.fold(face)
            self._starting[letters[0]].append((letters, face))

    def spells(self, word: str) -> bool:
        self._hand.showing = [None] * len(self._hand.showing)
        return self._finishes(word, (), set())

    def _finishes(self, rest: str, used: tuple[str, ...], failed: set[tuple[str, ...]]) -> bool:
        """Try each way to cut `rest` into faces. `failed` spares us other orders of one cut."""
        if not rest:
            return True
        if len(used) == self._cells or (failed and tuple(sorted(used)) in failed):
            return False
        for letters, face in self._starting[rest[0]]:
            if rest.startswith(letters) and self._hand.show(face, {face}):
                if self._finishes(rest[len(letters) :], (*used, face), failed):
                    return True
                self._hand.hide(face)
        failed.add(tuple(sorted(used)))
        return False

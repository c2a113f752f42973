"""Compiling the sieve into the cache, in parts that several processes can do side by side."""

from itertools import chain
from typing import Literal

import numpy as np

from bogglelab.game.board import Boards, Shape, TileSet
from bogglelab.game.rules import Rules
from bogglelab.game.words import WordList
from bogglelab.solver.limits import can_sieve
from bogglelab.solver.scores import ScoreSheet
from bogglelab.solver.sieve.batches import Sieve
from bogglelab.solver.sieve.tile_trie import NO_TRIE
from bogglelab.solver.solver import Extras
from bogglelab.solver.vocabulary import Vocabulary

# The kernels that go through the trie, those that build it, and those that read the log.
SievePart = Literal["pass", "trie", "scoring"]


def compile_sieve(
    part: SievePart, rules: Rules, shape: Shape, tiles: TileSet, extras: Extras = frozenset()
) -> None:
    """Compile one part of the sieve for such boards, if it can play them."""
    if not can_sieve(rules, shape):
        return
    zeros = np.zeros((1, shape.cells), np.uint8)
    boards, logs_cells = Boards(shape, tiles, zeros, bonuses=zeros), "cells_used" in extras
    if part == "trie":
        words = WordList.of(chain(*map(rules.alphabet.spellings, tiles)))  # any few would do
        Sieve(Vocabulary([rules.with_only(words)]), boards, logs_cells=logs_cells)
        return
    vocabulary = Vocabulary([rules.with_only(WordList(""))])
    sieve = Sieve(vocabulary, boards, logs_cells=logs_cells, trie=NO_TRIE)
    if part == "pass":
        sieve.compile_pass()
    else:
        sieve.compile_scoring(boards, ScoreSheet(vocabulary, 1, extras))

"""Seeded mixtures of every rule, and both the product's and the reference's answers for them."""

import random
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, cached_property
from itertools import combinations

import numpy as np

from bogglelab.game.board import Boards, Shape
from bogglelab.game.rules import Tag
from bogglelab.game.words import WordList
from tests import reference_games
from tests.solver.solving import PLAIN_Q, columns, rules_of

SHAPES = {
    16: [(1, 1), (1, 16), (16, 1), (2, 2), (3, 3), (3, 4), (4, 4), (2, 8), (5, 3)],
    32: [(5, 5), (1, 32), (32, 1), (4, 8), (6, 3), (1, 17)],
    64: [(6, 6), (8, 8), (1, 64), (64, 1), (3, 11), (2, 32), (7, 9)],
}
ODD_TILES = ["Ab", "Ba", "Aa", "Abc", "Qu", "#", "?", "(A|B)", "(A|Ab|C)", "(Cd|E)", "(D|Qu)"]
EXTRAS = frozenset({"cells_used", "best"})


@dataclass(frozen=True)
class Game:
    boards: Boards
    words: frozenset
    keys: dict
    tags: dict

    @property
    def rules(self):
        tags = [Tag(name, WordList.of(words), free) for name, (words, free) in self.tags.items()]
        return rules_of(self.words, tags=tuple(tags), alphabet=PLAIN_Q, **self.keys)

    @cached_property
    def expected(self):
        return [
            reference_games.solve(str(b), self.words, b.bonus_text, tags=self.tags, **self.keys)
            for b in self.boards
        ]

    def varied(self, rng):
        """The same paths, under other lengths, scoring, words and tags."""
        words = self.words if rng.random() < 0.5 else _some(rng, self.words) | {"AB", "DEAD"}
        return replace(self, words=words, keys=self.keys | _lengths(rng), tags=_tags(rng, words))


@cache  # so that the reference solves each once, for all the solvers
def random_mixture(seed, *shapes):
    rng = random.Random(seed)
    shape = Shape(*rng.choice(shapes))
    tiles = tuple(sorted([*"ABCDEF", *rng.sample(ODD_TILES, rng.randint(0, 5))]))
    keys = _lengths(rng) | _adjacency(rng, shape)
    count = rng.choice([1, 3, 12])
    weights = [0.3 if tile == "?" else 1 for tile in tiles]
    codes = [rng.choices(range(len(tiles)), weights, k=shape.cells) for _ in range(count)]
    boards = Boards(shape, tiles, np.array(codes, np.uint8))
    if rng.random() < 0.6:
        own = [*"ABCDEFGHIJKLMNOPQRSTUVWXYZ", *rng.sample(["Ab", "Qu", "?", "(A|B)"], 2)]
        keys["letter_values"] = {tile: rng.choice([0, 1, 2, 3, 7, 900]) for tile in own}
        keys["length_multiplier"] = rng.choice([None, {2: Decimal("1.1"), 4: Decimal("0.57")}])
        if rng.random() < 0.7:
            signs = rng.choices(range(5), [6, 1, 1, 1, 1], k=boards.codes.size)
            boards = replace(boards, bonuses=np.array(signs, np.uint8).reshape(count, -1))
    # The reference tries every path, and any-order play has a great many.
    most = 6 if keys["adjacency"] != "none" else 4 if shape.cells <= 9 else 2
    pieces = [*"ABCDEF" * 3, "AB", "QU", "CD", "Z"]
    words = {"".join(rng.choices(pieces, k=rng.randint(1, most))) for _ in range(80)}
    words = frozenset(words | {word[::-1] for word in _some(rng, words)})
    return Game(boards, _some(rng, words, 0.8), keys, _tags(rng, words))


def _some(rng, words, share=0.5):
    return frozenset(word for word in sorted(words) if rng.random() < share)


def _tags(rng, words):
    return {name: (_some(rng, words), rng.random() < 0.5) for name in "xyz"[: rng.randint(0, 3)]}


def _lengths(rng):
    return {
        "min_length": rng.randint(1, 3),
        "max_length": rng.choice([None, None, 3, 4]),
        "scoring": rng.choice(["standard", "length", {}, {2: 5, 3: 10**9, 4: 5}]),
    }


def _adjacency(rng, shape):
    name = rng.choice(["standard", "standard", "orthogonal", "hex", "none", "pairs"])
    if name == "pairs":
        pairs = list(combinations([f"r{r}c{c}" for r, c in np.ndindex(shape)], 2))
        return {"adjacency": tuple(rng.sample(pairs, min(len(pairs), 2 * shape.cells)))}
    can_wrap = name != "none" and not (name == "hex" and shape.rows % 2)
    return {"adjacency": name, "wrap": can_wrap and rng.random() < 0.4}


def assert_agrees(game, scores, word_boards, note=None):
    """Hold every column against the reference. Return how many words that covered."""
    rules, expected = game.rules, game.expected
    for found, wanted in zip(columns(rules, scores), expected, strict=True):
        assert found == {key: wanted[key] for key in found}, note
    held = [sum(word in row["points"] for row in expected) for word in rules.words.words]
    assert word_boards.tolist() == held, note
    return sum(held)

"""A slow, obvious solver for every game. It tries every path, and shares no code with the product.

Rules are given as a config's keys are, with `letter_values` as a table.
"""

import math
import re
import string
from fractions import Fraction

from tests import reference

LETTER_BONUS = {"d": 2, "t": 3}
WORD_BONUS = {"D": 2, "T": 3}


def by_cell(text, pattern):
    rows = [re.findall(pattern, row) for row in text.rstrip("/").split("/")]
    return {(r, c): item for r, row in enumerate(rows) for c, item in enumerate(row)}


def grid(board):
    """`"C?/Qu(I|S)"` as `{(0, 0): "C", (0, 1): "?", (1, 0): "Qu", (1, 1): "(I|S)"}`."""
    return by_cell(board, r"\(.*?\)|[^a-z][a-z]*")


def touches(a, b, rows, cols, adjacency="standard", wrap=False):
    if not isinstance(adjacency, str):
        return {"r{}c{}".format(*a), "r{}c{}".format(*b)} in [set(pair) for pair in adjacency]
    if adjacency == "none":
        return True
    copies = (-1, 0, 1) if wrap else (0,)
    for row, col in [(b[0] + i * rows, b[1] + j * cols) for i in copies for j in copies]:
        down, across = abs(row - a[0]), abs(col - a[1])
        centres_apart = abs(col + row % 2 / 2 - a[1] - a[0] % 2 / 2)
        if {
            "standard": max(down, across) == 1,
            "orthogonal": down + across == 1,
            "hex": (down, centres_apart) in [(0, 1), (1, 0.5)],
        }[adjacency]:
            return True
    return False


def readings(tile, values, alphabet):
    """Each (letters, value) that a tile can stand for."""
    if tile == "#":
        return []
    if tile == "?":
        return [(letter, (values or {}).get("?", 0)) for letter in alphabet]

    def value(choice):
        own = [values[name] for name in (tile, choice) if name in values]
        return own[0] if own else sum(values[letter] for letter in choice.upper())

    return [(c.upper(), value(c) if values else 0) for c in tile.strip("()").split("|")]


def from_table(table, length, default):
    reached = [value for start, value in sorted(table.items()) if start <= length]
    return reached[-1] if reached else default


def all_paths(
    board,
    words,
    bonuses=None,
    *,
    adjacency="standard",
    wrap=False,
    scoring="standard",
    letter_values=None,
    length_multiplier=None,
    alphabet=string.ascii_uppercase,
):
    """`{word: {path: points}}`, for those of the words that are on the board."""
    tiles, signs = grid(board), by_cell(bonuses or "", ".")
    shape = [n + 1 for n in max(tiles)]
    near = {a: [b for b in tiles if touches(a, b, *shape, adjacency, wrap)] for a in tiles}
    options = {cell: readings(tile, letter_values, alphabet) for cell, tile in tiles.items()}
    words, found = set(words), {}
    prefixes = {word[:n] for word in words for n in range(len(word) + 1)}

    def extend(text, path, total):
        if text in words:
            factor = math.prod(WORD_BONUS.get(signs.get(cell), 1) for cell in path)
            multiplier = Fraction(str(from_table(length_multiplier or {}, len(text), 1)))
            points = math.floor(total * factor * multiplier) + reference.points(text, scoring)
            paths = found.setdefault(text, {})
            paths[path] = max(points, paths.get(path, 0))
        for cell in near[path[-1]] if path else tiles:
            for letters, value in options[cell] if cell not in path else []:
                if text + letters in prefixes:
                    worth = value * LETTER_BONUS.get(signs.get(cell), 1)
                    extend(text + letters, (*path, cell), total + worth)

    extend("", (), 0)
    return dict(sorted(found.items()))


def solve(board, dictionary, bonuses=None, *, tags=None, min_length=3, max_length=None, **rules):
    """Everything about a board. `tags` is `{name: (words, unlisted)}`.

    The keys are a run's columns, then `words`, `points`, `paths` (the best ones of each word),
    `cell_words` (`{(row, col): (uses, starts)}`) and `tags` (`{name: {word: points}}`).
    """
    allowed = {word for word in dictionary if min_length <= len(word) <= (max_length or len(word))}
    tag_words = {
        name: set(words) if unlisted else set(words) & allowed
        for name, (words, unlisted) in (tags or {}).items()
    }
    traced = all_paths(board, allowed.union(*tag_words.values()), bonuses, **rules)
    worth = {word: max(paths.values()) for word, paths in traced.items()}
    points = {word: worth[word] for word in traced if word in allowed}
    tagged = {name: {w: worth[w] for w in traced if w in some} for name, some in tag_words.items()}
    cell_words = {
        cell: (
            sum(any(cell in path for path in traced[word]) for word in points),
            sum(any(cell == path[0] for path in traced[word]) for word in points),
        )
        for cell in grid(board)
    }
    longest, best = max(points, key=len, default=None), max(points, key=points.get, default=None)
    return {
        "board": board,
        "word_count": len(points),
        "score": sum(points.values()),
        "longest_word": longest,
        "longest_length": len(longest or ""),
        **{f"words_{n}": sum(len(word) == n for word in points) for n in range(1, 10)},
        "words_10_plus": sum(len(word) >= 10 for word in points),
        **{f"{name}_count": len(words) for name, words in tagged.items()},
        **{f"{name}_score": sum(words.values()) for name, words in tagged.items()},
        "cells_used": sum(uses > 0 for uses, _ in cell_words.values()),
        "best_word": best,
        "best_points": points.get(best, 0),
        "words": list(points),
        "points": points,
        "paths": {w: {path for path, p in traced[w].items() if p == worth[w]} for w in points},
        "cell_words": cell_words,
        "tags": tagged,
    }

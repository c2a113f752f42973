"""A slow, obvious solver that shares no code with the product."""

import re

STANDARD_POINTS = {5: 2, 6: 3, 7: 5}


def grid(board):
    """`"CA/QuT"` as `{(0, 0): "C", (0, 1): "A", (1, 0): "QU", (1, 1): "T"}`."""
    rows = [re.findall("[^a-z][a-z]*", row) for row in board.rstrip("/").split("/")]
    return {(r, c): tile.upper() for r, row in enumerate(rows) for c, tile in enumerate(row)}


def touches(a, b, adjacency):
    down, across = abs(a[0] - b[0]), abs(a[1] - b[1])
    if adjacency == "none":
        return True
    return down + across == 1 if adjacency == "orthogonal" else max(down, across) == 1


def holds(cells, word, adjacency="standard", path=()):
    if not word:
        return True
    choices = [
        cell
        for cell, tile in cells.items()
        if word.startswith(tile)
        and cell not in path
        and (not path or touches(path[-1], cell, adjacency))
    ]
    if adjacency == "none":  # cells with one tile are interchangeable
        choices = {cells[cell]: cell for cell in choices}.values()
    return any(holds(cells, word[len(cells[c]) :], adjacency, (*path, c)) for c in choices)


def points(word, scoring="standard"):
    length = len(word)
    if scoring == "length":
        return length
    if scoring == "super-big" and length >= 9:
        return 2 * length
    if isinstance(scoring, str):
        return 11 if length >= 8 else STANDARD_POINTS.get(length, 1)
    reached = [value for start, value in sorted(dict(scoring).items()) if start <= length]
    return reached[-1] if reached else 0


def find_words(board, dictionary, adjacency="standard", min_length=3, max_length=None):
    cells = grid(board)
    letters = set("".join(cells.values()))
    return sorted(
        word
        for word in set(dictionary)
        if min_length <= len(word) <= (max_length or len(word))
        and letters.issuperset(word)
        and holds(cells, word, adjacency)
    )


def row(board, dictionary, scoring="standard", **rules):
    """Every column of a run's row but `board_id`, with `words`."""
    words = find_words(board, dictionary, **rules)
    longest = max(words, key=len, default=None)
    return {
        "board": board,
        "word_count": len(words),
        "score": sum(points(word, scoring) for word in words),
        "longest_word": longest,
        "longest_length": len(longest or ""),
        **{f"words_{n}": sum(len(word) == n for word in words) for n in range(1, 10)},
        "words_10_plus": sum(len(word) >= 10 for word in words),
        "words": words,
    }

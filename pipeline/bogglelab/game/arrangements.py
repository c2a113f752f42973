"""The orderings of a board's tiles, with no regard to adjacency or to any word list."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations


def arrangements(tiles: Sequence[str], length: int, *, distinct: bool) -> Iterator[str]:
    """Every ordering of `length` tiles. With `distinct`, equal tiles are interchangeable."""
    if length > len(tiles):
        return iter(())
    if distinct:
        return _distinct("", Counter(sorted(tiles)), length)
    return map("".join, permutations(tiles, length))


def _distinct(start: str, left: Counter[str], length: int) -> Iterator[str]:
    choices = [tile for tile, count in left.items() if count]
    if length == 1:
        yield from [start + tile for tile in choices]
        return
    for tile in choices:
        left[tile] -= 1
        yield from _distinct(start + tile, left, length - 1)
        left[tile] += 1


def count_arrangements(tiles: Sequence[str], lengths: range, *, distinct: bool) -> dict[int, int]:
    if not distinct:
        return {length: math.perm(len(tiles), length) for length in lengths}
    # ways[n] counts the orderings of n of the tiles so far. Copies of the next tile fill some
    # k of the n places, and the earlier tiles fill the rest.
    ways = [1] + [0] * lengths[-1]
    for copies in Counter(tiles).values():
        ways = [
            sum(math.comb(n, k) * ways[n - k] for k in range(min(n, copies) + 1))
            for n in range(len(ways))
        ]
    return {length: ways[length] for length in lengths}

"""Each board's own random numbers. They are part of the stored format and must never change.

The generator is Philox4x64-10 (Salmon, Moraes, Dror and Shaw, 2011), with key `(seed, 0)` and
counter `(board, block, 0, 0)`. A board reads blocks 0, 1, 2… as 32-bit numbers, low half first.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.jit import inline, intrinsic

NUMBERS_PER_BLOCK = 8

_MULTIPLIERS = u64(0xD2E7470EE14C6C93), u64(0xCA5A826395121157)
_KEY_STEPS = u64(0x9E3779B97F4A7C15), u64(0xBB67AE8584CAA73B)
_HALF, _LOW_HALF = u64(32), u64(0xFFFFFFFF)


def room_for(count: int) -> NDArray[np.uint32]:
    """An array that `fill` can put at least that many numbers in."""
    return np.empty(-(-count // NUMBERS_PER_BLOCK) * NUMBERS_PER_BLOCK, np.uint32)


@intrinsic
def _wide_product(_: Any, left: Any, right: Any) -> Any:
    """Return the high and the low half of a product of 64-bit numbers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        high, low = builder.lshr(product, wide(64)), product
        halves = [builder.trunc(half, ir.IntType(64)) for half in (high, low)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(types.uint64, 2)(types.uint64, types.uint64), emit


@inline
def _philox(seed: int, board: int, block: int) -> tuple[u64, u64, u64, u64]:
    a, b, c, d = u64(board), u64(block), u64(0), u64(0)
    key_0, key_1 = u64(seed), u64(0)
    for _ in range(10):
        high_a, low_a = _wide_product(_MULTIPLIERS[0], a)
        high_c, low_c = _wide_product(_MULTIPLIERS[1], c)
        a, b, c, d = high_c ^ b ^ key_0, low_c, high_a ^ d ^ key_1, low_a
        key_0, key_1 = key_0 + _KEY_STEPS[0], key_1 + _KEY_STEPS[1]
    return a, b, c, d


@inline
def fill(numbers: NDArray[np.uint32], seed: int, board: int) -> None:
    """Write the first numbers of a board's stream, in whole blocks."""
    for block in range(len(numbers) // NUMBERS_PER_BLOCK):
        at = u64(block * NUMBERS_PER_BLOCK)
        for word in _philox(seed, board, block):
            numbers[at], numbers[at + u64(1)] = word & _LOW_HALF, word >> _HALF
            at += u64(2)


@inline
def below(
    bound: int | np.int64, numbers: NDArray[np.uint32], place: int, seed: int, board: int
) -> u64:
    """An unbiased draw from `range(bound)`, by Lemire's method, using the number at `place`.

    A rejected number is replaced from blocks -1 - place, -1 - place - 2^32…, so that no other
    draw moves, and variants that share a seed stay in step.
    """
    product, block = u64(numbers[u64(place)]) * u64(bound), -1 - place
    while product & _LOW_HALF < u64(bound) and product & _LOW_HALF < u64((1 << 32) % bound):
        product = (_philox(seed, board, block)[0] & _LOW_HALF) * u64(bound)
        block -= 1 << 32
    return product >> _HALF

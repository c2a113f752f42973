"""Random draws inside kernels, of numbers and of dice.

No stored run depends on these numbers, so they come from SplitMix64, which is quick.
"""

import hashlib
from typing import NamedTuple

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.jit import inline

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Codes = NDArray[np.uint8]
RandomState = NDArray[np.uint64]  # one number: the generator's state


class DiceKinds(NamedTuple):
    """Any source as kinds of dice. A tile of a bag, or one with a weight, is a one-faced kind."""

    faces: Codes  # [kind, face]
    sizes: Ints  # how many faces each has
    copies: Floats  # how many there are, or the weight
    depletion: float  # what a draw takes from `copies`: one, or nothing from a weight


def random_state(*key: object) -> RandomState:
    """Seed a generator for one piece of work, from its key alone and not from who does it."""
    return np.frombuffer(hashlib.blake2b(repr(key).encode(), digest_size=8).digest(), u64).copy()


@inline
def uniform(random: RandomState) -> float:
    """Draw a number from 0 up to 1."""
    random[0] += u64(0x9E3779B97F4A7C15)
    bits = random[0]
    bits = (bits ^ bits >> u64(30)) * u64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> u64(27)) * u64(0x94D049BB133111EB)
    return float(np.int64((bits ^ bits >> u64(31)) >> u64(11))) / 9007199254740992.0


@inline
def below(bound: int, random: RandomState) -> int:
    """Draw a whole number from 0 up to `bound`."""
    return int(uniform(random) * bound)


@inline
def weighted(weights: Floats, total: float, random: RandomState) -> int:
    """Draw an index in proportion to its weight. The weights add up to `total`."""
    point, passed, index = uniform(random) * total, 0.0, 0
    for n in range(len(weights) - 1):
        passed += weights[n]
        index += passed <= point
    while weights[index] <= 0:  # rounding can overshoot
        index -= 1
    return index


@inline
def restock(left: Floats, kinds: DiceKinds) -> float:
    """Put every die back, and return how many that makes."""
    total = 0.0
    for kind in range(len(left)):
        left[kind] = kinds.copies[kind]
        total += left[kind]
    return total

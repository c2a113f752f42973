"""How the sieve packs a partial path into vector lanes, for a CPU and a size of board.

A path carries its own board, so that testing it needs no look-up. It is a row of *slots* with one
bit per cell. `next` has the cells that the path may step onto, and plane k has bit k of every
cell's tile code. Up to 16 cells, a field holds two slots:

      field 0             field 1             field 2             field 3
    | next    plane 0 | plane 1   plane 2 | plane 3   plane 4 | used   board |

The stack keeps each field in a stretch of its own, so a vector holds one field of many paths.
"""

import os
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
from llvmlite.binding import get_host_cpu_features
from numba import config
from numpy.typing import NDArray

from bogglelab.errors import InputError
from bogglelab.solver.limits import SIEVE_CELLS

Simd = Literal["portable", "avx2", "avx512"]

CAPACITY = 1 << 20  # paths on the stack
STRETCH = CAPACITY + 208  # room for a last vector; and the fields then use different cache sets

NEXT, USED, BOARD = 0, -2, -1  # slots

_NEEDS: dict[Simd, set[str]] = {"portable": set(), "avx2": {"avx2"}, "avx512": {"avx512f"}}


@dataclass(frozen=True)
class PathFormat:
    simd: Simd
    slot_bits: int
    planes: int

    @classmethod
    def for_boards(cls, cells: int, tiles: int) -> "PathFormat":
        slot_bits = next(bits for bits in (16, 32, SIEVE_CELLS) if cells <= bits)
        planes = max(5, (tiles - 1).bit_length())
        # With two slots a field, an odd number of planes keeps `used` out of their fields.
        return cls(chosen_simd(), slot_bits, planes | (slot_bits == 16))

    @property
    def field_bits(self) -> int:
        return max(32, self.slot_bits)

    @property
    def dtype(self) -> np.dtype[np.unsignedinteger]:
        return np.dtype(f"uint{self.field_bits}")

    @property
    def width(self) -> int:
        """Paths in a vector."""
        return (512 if self.simd == "avx512" else 256) // self.field_bits

    @property
    def fields(self) -> int:
        return (self.planes + 3) * self.slot_bits // self.field_bits

    def place(self, slot: int) -> tuple[int, int]:
        """The field that holds a slot, and the slot's lowest bit in it."""
        return divmod(slot % (self.planes + 3) * self.slot_bits, self.field_bits)

    def plane_bits(self) -> NDArray[np.uint64]:
        """[tile, field]: what a tile in cell 0 adds to the fields that hold planes."""
        return self._over_planes(np.arange(256))

    def flips(self) -> NDArray[np.uint64]:
        """[tile, field]: XORed in, these turn each plane into "this bit is as in the tile"."""
        return self._over_planes(~np.arange(256)) * np.uint64((1 << self.slot_bits) - 1)

    def _over_planes(self, codes: NDArray[np.int64]) -> NDArray[np.uint64]:
        bits = np.zeros((len(codes), self.place(USED)[0]), np.uint64)
        for plane in range(self.planes):
            field, shift = self.place(1 + plane)
            bits[:, field] |= ((codes >> plane & 1) << shift).astype(np.uint64)
        return bits


@cache
def available_simd() -> list[Simd]:
    """What the CPU that Numba compiles for can run, slowest first."""
    flags = (
        get_host_cpu_features().flatten() if config.CPU_FEATURES is None else config.CPU_FEATURES
    )
    features = {flag[1:] for flag in flags.split(",") if flag.startswith("+")}
    return [
        simd
        for simd, needs in _NEEDS.items()
        if needs <= (features if config.ENABLE_AVX else set())
    ]


def chosen_simd() -> Simd:
    available = available_simd()
    wanted = os.environ.get("BOGGLELAB_SIMD", "").lower() or available[-1]
    if wanted not in available:
        raise InputError(
            f'BOGGLELAB_SIMD is "{wanted}", but this CPU runs only {", ".join(available)}. '
            "Choose one of those, or unset it."
        )
    return wanted

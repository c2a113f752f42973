"""How the sieve packs a partial path into vector lanes, for a CPU and a size of board.

A path carries its own board, so that testing it needs no look-up. It is a row of *slots* with one
bit per cell. Plane k has bit k of every cell's tile code, and a used cell has every bit set. `head`
and `tail` have the cells that touch the path's two ends. Up to 16 cells, a field holds two slots:

      field 0             field 1             field 2           field 3
    | plane 0   plane 1 | plane 2   plane 3 | plane 4   board | head   tail |

With letter values it also has the cells that at least double a letter, those that triple it, and a
field for its value. The column kernel keeps each field apart, so a vector holds one field of many
paths. The row kernel keeps each path together.
"""

import os
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bogglelab.errors import InputError
from bogglelab.solver.bits import cpu_features
from bogglelab.solver.limits import SIEVE_CELLS

Simd = Literal["portable", "neon", "avx2", "avx512"]

# Slots, counted from the last plane.
BOARD, HEAD, TAIL, DOUBLING, TRIPLING, VALUE = range(1, 7)

_NEEDS: dict[Simd, set[str]] = {
    "portable": set(),
    "neon": {"neon"},
    "avx2": {"avx2"},
    "avx512": {"avx512f"},
}


@dataclass(frozen=True)
class PathFormat:
    """How a path is laid out in vectors. Each format has its own compiled kernels."""

    simd: Simd
    slot_bits: int
    planes: int
    has_values: bool

    @classmethod
    def for_boards(cls, cells: int, tiles: int, has_values: bool) -> "PathFormat":
        slot_bits = next(bits for bits in (16, 32, SIEVE_CELLS) if cells <= bits)
        planes = max(5, tiles.bit_length())
        # With two slots a field, an odd number of planes puts `head` and `tail` in one.
        return cls(chosen_simd(), slot_bits, planes | (slot_bits == 16), has_values)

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
    def slot_dtype(self) -> np.dtype[np.unsignedinteger]:
        return np.dtype(f"uint{self.slot_bits}")

    @property
    def block_width(self) -> int:
        """Paths in a block of the row kernel."""
        return 256 // self.slot_bits

    @property
    def fits_rows(self) -> bool:
        """Whether the row kernel can take such paths. AVX-512 packs columns too well to need it."""
        is_plain = self.planes == 5 and self.slot_bits <= 32 and not self.has_values
        return is_plain and self.simd in ("avx2", "neon")

    @property
    def fields(self) -> int:
        return self.place(VALUE if self.has_values else TAIL)[0] + 1

    @property
    def plane_slots(self) -> range:
        return range(1 - self.planes, 1)

    def place(self, slot: int) -> tuple[int, int]:
        """The field that holds a slot, and the slot's lowest bit in it."""
        return divmod((self.planes - 1 + slot) * self.slot_bits, self.field_bits)


def available_simd() -> list[Simd]:
    """What this CPU can run, slowest first."""
    return [simd for simd, needs in _NEEDS.items() if needs <= cpu_features()]


def chosen_simd() -> Simd:
    """Return the widest vectors that this CPU has, or those that BOGGLELAB_SIMD names."""
    available = available_simd()
    wanted = os.environ.get("BOGGLELAB_SIMD", "").lower() or available[-1]
    if wanted not in available:
        raise InputError(
            f'BOGGLELAB_SIMD is "{wanted}", but this CPU runs only {", ".join(available)}. '
            "Choose one of those, or unset it."
        )
    return wanted

"""The sieve's memory: a stack of partial paths, and a log of those that spell a word.

The stack's Numba type names its format, so one kernel compiles to different code for each.
Nothing here checks bounds.
"""

import inspect
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, models, register_model, unbox
from numpy.typing import NDArray

from bogglelab.game.topology import Topology
from bogglelab.game.words import MAX_WORD_LETTERS
from bogglelab.jit import intrinsic
from bogglelab.solver.limits import BATCH_SIZE
from bogglelab.solver.sieve.lanes import Lanes, chosen_lanes, store_chosen, store_chosen_of_two
from bogglelab.solver.sieve.path_format import VALUE, PathFormat

CAPACITY = 1 << 20  # paths on the stack
LOG_CAPACITY = 5 * CAPACITY
_STRETCH = CAPACITY + 208  # room for last vectors; and the fields then use different cache sets

# For the row kernel.
BLOCK_BYTES, CHUNK_BLOCKS = 256, 16
TEST_VECTORS = 12  # of each block
MOST_CHILDREN = 128  # of a node


@cache
def _parts(form: PathFormat) -> np.dtype[Any]:
    log = LOG_CAPACITY + 32
    return np.dtype(
        [
            *_row_parts(form),
            ("fields", form.dtype, (form.fields, _STRETCH)),
            ("shifts", form.dtype, (64, 2)),  # as in `Topology.shifts`
            ("anywhere", form.dtype, (8,)),  # every cell in any-order play, and otherwise none
            ("chained", form.dtype, (8,)),  # likewise, if the second shift applies after the first
            ("boards", np.uint16, (log,)),
            ("used", form.dtype, (log,)),
            ("values", np.uint32, (log,)),
        ]
    )


def _row_parts(form: PathFormat) -> list[tuple[str, Any, tuple[int, ...]]]:
    if not form.fits_rows:
        return []
    paths, blocks = CAPACITY + 64, CAPACITY // form.block_width + 2
    chunks = blocks // CHUNK_BLOCKS + MAX_WORD_LETTERS + 2  # each depth may have a part of one
    return [
        ("tests", np.uint8, (CHUNK_BLOCKS * TEST_VECTORS * 32,)),
        ("roots", form.slot_dtype, (8, BATCH_SIZE + 32)),  # [slot, board]
        ("rows", np.uint8, (blocks * BLOCK_BYTES,)),
        ("row_boards", np.uint16, (paths,)),
        ("masks", np.uint8, (chunks * MOST_CHILDREN * CHUNK_BLOCKS * form.block_width // 8,)),
        ("hits", np.uint32, (2 * paths,)),  # where their rows start
        ("others", np.uint32, (2 * paths,)),  # the cells that a hit has yet to try
        ("splits", np.uint8, (paths // 8 + 56,)),  # a bit for each hit that has any
    ]


def _chain(topology: Topology) -> tuple[tuple[int, int], ...]:
    """Two shifts that do the work of all, if one follows the other: across, then up and down."""

    def spread(cells: int, distance: int, mask: int) -> int:
        return cells | (cells & mask) << distance | cells >> distance & mask

    near = [
        sum(1 << other for other in (n, *others)) for n, others in enumerate(topology.neighbours)
    ]
    for first, second in product(topology.shifts[:1], topology.shifts[1:]):
        if all(spread(spread(1 << n, *first), *second) == cells for n, cells in enumerate(near)):
            return first, second
    return ()


class Stack:
    """The sieve's working memory: the paths at every depth, and the tables that move them."""

    def __init__(self, form: PathFormat, topology: Topology) -> None:
        self.form, self._numba_type_ = form, StackType(form)
        parts = _parts(form)
        memory = np.zeros(parts.itemsize + 64, np.uint8)  # untouched pages cost nothing
        memory = memory[-memory.ctypes.data % 64 :][: parts.itemsize]
        self.address, self.parts = memory.ctypes.data, memory.view(parts)[0]
        every_cell, shifts = (1 << topology.shape.cells) - 1, _chain(topology)
        self.parts["anywhere"] = every_cell if topology.is_any_order else 0
        self.parts["chained"] = every_cell if shifts else 0
        self.shift_count = len(shifts or topology.shifts)
        for n, shift in enumerate(shifts or topology.shifts):
            self.parts["shifts"][n] = shift

    def slot(self, slot: int) -> NDArray[Any]:
        """A view of one slot of every path."""
        field, shift = self.form.place(slot)
        lanes: NDArray[Any] = self.parts["fields"][field]
        is_half = self.form.slot_bits < self.form.field_bits and slot != VALUE
        return lanes.view(np.uint16)[shift // 16 :: 2] if is_half else lanes


class StackType(types.Type):  # type: ignore[misc]
    """The Numba type of a `Stack`, which tells the code generator its format."""

    def __init__(self, form: PathFormat) -> None:
        self.form = form
        super().__init__(f"Stack({form})")


@register_model(StackType)
class _StackModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, stack: StackType) -> None:
        super().__init__(manager, stack, ir.IntType(8).as_pointer())


@unbox(StackType)  # type: ignore[untyped-decorator]
def _unbox(stack: StackType, python_object: Any, context: Any) -> Any:
    address = context.pyapi.object_getattr_string(python_object, "address")
    pointer = context.pyapi.long_as_voidptr(address)
    context.pyapi.decref(address)
    return NativeValue(pointer)


class StackCode:
    """The stack, as vector code sees it."""

    def __init__(self, form: PathFormat, address: Lanes) -> None:
        self.form, self._address = form, address
        self.lane = ir.IntType(form.field_bits)

    def address(self, part: str, index: Lanes | int) -> Lanes:
        kind, offset = _parts(self.form).fields[part]  # type: ignore[index, misc]
        return self._address.offset(index * kind.base.itemsize).offset(offset)

    def stride(self, part: str) -> int:
        """The bytes in one row of a part."""
        kind = _parts(self.form)[part]
        return int(kind.itemsize // kind.shape[0])

    def _field(self, field: int, at: Lanes) -> Lanes:
        return self.address("fields", at).offset(field * _STRETCH * self.form.dtype.itemsize)

    def read(self, at: Lanes) -> "PathVector":
        vector = ir.VectorType(self.lane, self.form.width)
        return PathVector(
            self.form, [self._field(n, at).load(vector) for n in range(self.form.fields)]
        )

    def write(self, at: Lanes, paths: "PathVector", original: "PathVector") -> None:
        """Store the fields that differ from the original's."""
        for n, field in enumerate(paths.fields):
            if field is not original.fields[n]:
                self._field(n, at).store(field)

    def push(
        self, end: Lanes, paths: "PathVector", bits: Lanes, fields: Sequence[int] = ()
    ) -> Lanes:
        """Append the paths chosen by `bits`, or only some of their fields. Return the new end."""
        fields = fields or range(self.form.fields)
        vectors, to = [paths.fields[n] for n in fields], [self._field(n, end) for n in fields]
        store_chosen(self.form.simd, bits, vectors, to)
        return end + bits.popcount()

    def push_two(self, end: Lanes, first: "PathVector", second: "PathVector", bits: Lanes) -> Lanes:
        to = [self._field(n, end) for n in range(self.form.fields)]
        store_chosen_of_two(bits, list(zip(first.fields, second.fields, strict=True)), to)
        return end + bits.popcount()

    def push_from(
        self, at: Lanes, end: Lanes, paths: "PathVector", bits: Lanes, fields: Sequence[int] = ()
    ) -> Lanes:
        """As `push`, for unchanged paths that were read from `at`.

        With no instruction to pack a vector, it only lists their places, for `fetch_listed`.
        """
        if self.form.simd != "portable":
            return self.push(end, paths, bits, fields)
        self._field(0, end).store(
            chosen_lanes(bits, np.arange(self.form.width, dtype=self.form.dtype)) + at
        )
        return end + bits.popcount()

    def fetch_listed(self, first: Lanes, end: Lanes) -> None:
        if self.form.simd == "portable":
            with cgutils.for_range(end.builder, (end - first).code) as loop:
                at = first + end.new(loop.index)
                source = self._field(0, at).load(self.lane).resized(64)
                for n in range(self.form.fields):
                    self._field(n, at).store(self._field(n, source).load(self.lane))

    def around(self, cells: Lanes, shifts: Lanes) -> Lanes:
        """The cells that touch any of `cells`. Shifts are taken two at a time, as a grid needs."""
        builder = cells.builder
        anywhere, chained = (
            self.address(part, 0).load(self.lane) for part in ("anywhere", "chained")
        )

        def shifted(cells: Lanes, n: Lanes) -> Lanes:
            distance, mask = (self.address("shifts", n * 2 + k).load(self.lane) for k in (0, 1))
            return (cells & mask) << distance | cells >> distance & mask

        total = cgutils.alloca_once_value(builder, cells.like(anywhere).code)
        with cgutils.for_range(builder, ((shifts + 1) >> 1).code) as loop:
            n = cells.new(loop.index) * 2
            first = shifted(cells, n)
            around = (
                first | shifted(cells | first & chained, n + 1) | cells.new(builder.load(total))
            )
            builder.store(around.code, total)
        return cells.new(builder.load(total))


class PathVector:
    """A vector of paths, as vector code sees it."""

    def __init__(self, form: PathFormat, fields: list[Lanes]) -> None:
        self.form, self.fields = form, fields

    def __getitem__(self, slot: int) -> Lanes:
        """A slot. Where a field holds two, the other may be left in the high half."""
        field, shift = self.form.place(slot)
        return self.fields[field] >> shift

    def with_field(self, field: int, lanes: Lanes) -> "PathVector":
        return PathVector(self.form, [*self.fields[:field], lanes, *self.fields[field + 1 :]])


def vector_code(emit: Callable[..., Lanes | None]) -> Callable[..., Any]:
    """Let kernels call a function of a `StackCode` and integers, which come as `Lanes`."""

    def define(_: Any, stack: StackType, *numbers: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address, *rest = (Lanes(builder, argument) for argument in arguments)
            result = emit(StackCode(stack.form, address), *rest)
            return ir.IntType(64)(0) if result is None else result.code

        return types.int64(stack, *[types.int64] * len(numbers)), lower

    parameters = inspect.signature(emit).parameters.values()
    context = inspect.Parameter("context", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    define.__signature__ = inspect.Signature([context, *parameters])  # type: ignore[attr-defined]
    define.__name__ = emit.__name__
    return intrinsic(define)

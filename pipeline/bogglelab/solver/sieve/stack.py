"""The sieve's stack of partial paths, and the vector operations that kernels use on it.

The stack's Numba type names its form, so one kernel compiles to different code for each.
Nothing here checks bounds.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import NativeValue, models, register_model, unbox

from bogglelab.jit import intrinsic
from bogglelab.solver.sieve import lanes as vectors
from bogglelab.solver.sieve.lanes import I64, LanesType
from bogglelab.solver.sieve.path_format import BOARD, NEXT, STRETCH, USED, PathFormat

Paths = Any  # as kernels see a vector of paths: a tuple with the Lanes of each field


class Stack:
    def __init__(self, form: PathFormat) -> None:
        self.form = form
        size = form.fields * STRETCH
        memory = np.zeros(size + 16, form.dtype)
        aligned = memory[-memory.ctypes.data % 64 // memory.itemsize :]
        self.fields = aligned[:size].reshape(form.fields, STRETCH)
        self._numba_type_ = StackType(form)

    @property
    def address(self) -> int:
        return int(self.fields.ctypes.data)


class StackType(types.Type):  # type: ignore[misc]
    def __init__(self, form: PathFormat) -> None:
        self.form, self.lanes = form, LanesType(form)
        self.paths = types.UniTuple(self.lanes, form.fields)
        super().__init__(f"Stack({form})")


@register_model(StackType)
class _StackModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, stack: StackType) -> None:
        super().__init__(manager, stack, stack.lanes.vector.element.as_pointer())


@unbox(StackType)  # type: ignore[untyped-decorator]
def _unbox(stack: StackType, python_object: Any, context: Any) -> Any:
    address = context.pyapi.object_getattr_string(python_object, "address")
    pointer = context.pyapi.long_as_voidptr(address)
    context.pyapi.decref(address)
    return NativeValue(context.builder.bitcast(pointer, stack.lanes.vector.element.as_pointer()))


def _emitter(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Adapt `emit(builder, *arguments)` to the form in which Numba calls it."""

    def adapted(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = emit(builder, *arguments)
        if isinstance(result, list):
            return context.make_tuple(builder, signature.return_type, result)
        return context.get_dummy_value() if signature.return_type == types.none else result

    return adapted


def _at(builder: Any, stack: Any, field: int, index: Any) -> Any:
    return builder.gep(builder.gep(stack, [index]), [I64(field * STRETCH)])


@intrinsic
def width(_: Any, stack: StackType) -> Any:
    return types.uint64(stack), _emitter(lambda builder, base: I64(stack.form.width))


@intrinsic
def packs_in_registers(_: Any, stack: StackType) -> Any:
    answer = ir.IntType(1)(stack.form.simd != "portable")
    return types.boolean(stack), _emitter(lambda builder, base: answer)


@intrinsic
def read(_: Any, stack: StackType, index: Any) -> Any:
    def emit(builder: Any, base: Any, at: Any) -> Any:
        pointers = [_at(builder, base, field, at) for field in range(stack.form.fields)]
        return [vectors.load(builder, stack.lanes.vector, pointer) for pointer in pointers]

    return stack.paths(stack, types.uint64), _emitter(emit)


@intrinsic
def holding(_: Any, paths: Any, tile: Any) -> Any:
    """Of the cells that each path may step onto, those that hold the tile."""
    lanes, form = paths.dtype, paths.dtype.form

    def emit(builder: Any, fields: Any, code: Any) -> Any:
        flips = form.flips().astype(form.dtype)
        element = lanes.vector.element
        row = builder.bitcast(vectors.table_row(builder, flips, code), element.as_pointer())
        agreeing = [
            builder.xor(
                builder.extract_value(fields, field),
                vectors.splat(builder, lanes.vector, builder.load(builder.gep(row, [I64(field)]))),
            )
            for field in range(flips.shape[1])
        ]
        cells = reduce(builder.and_, agreeing)
        if form.slot_bits < form.field_bits:
            cells = builder.and_(cells, builder.lshr(cells, lanes.vector(form.slot_bits)))
        return cells

    return lanes(paths, types.uint64), _emitter(emit)


def _slot_operations(slot: int) -> tuple[Callable[..., Any], ...]:
    """Get, replace and write back a slot that starts at its field's lowest bit."""

    def mask(lanes: LanesType, inverted: bool = False) -> Any:
        bits = (1 << lanes.form.slot_bits) - 1
        return lanes.vector(~bits if inverted else bits)

    @intrinsic
    def get(_: Any, paths: Any) -> Any:
        field = paths.dtype.form.place(slot)[0]
        return paths.dtype(paths), _emitter(
            lambda builder, fields: builder.and_(
                builder.extract_value(fields, field), mask(paths.dtype)
            )
        )

    @intrinsic
    def replace(_: Any, paths: Any, cells: LanesType) -> Any:
        def emit(builder: Any, fields: Any, new: Any) -> Any:
            field = cells.form.place(slot)[0]
            rest = builder.and_(builder.extract_value(fields, field), mask(cells, inverted=True))
            merged = builder.or_(rest, builder.and_(new, mask(cells)))
            return builder.insert_value(fields, merged, field)

        return paths(paths, cells), _emitter(emit)

    @intrinsic
    def write(_: Any, stack: StackType, index: Any, paths: Any) -> Any:
        def emit(builder: Any, base: Any, at: Any, fields: Any) -> None:
            field = stack.form.place(slot)[0]
            value = builder.extract_value(fields, field)
            vectors.store(builder, value, _at(builder, base, field, at))

        return types.none(stack, types.uint64, paths), _emitter(emit)

    return get, replace, write


next_cells, with_next, write_next = _slot_operations(NEXT)
used, with_used, write_used = _slot_operations(USED)


@intrinsic
def board_at(_: Any, stack: StackType, index: Any) -> Any:
    def emit(builder: Any, base: Any, at: Any) -> Any:
        field, shift = stack.form.place(BOARD)
        value = builder.load(_at(builder, base, field, at))
        return builder.zext(builder.lshr(value, value.type(shift)), I64)

    return types.uint64(stack, types.uint64), _emitter(emit)


def _copied_fields(builder: Any, form: PathFormat, whole: Any, copy: Callable[[int], None]) -> None:
    """Copy the field with the board's number and, if the `whole` path is wanted, the others."""
    copy(form.fields - 1)
    with builder.if_then(whole):
        for field in range(form.fields - 1):
            copy(field)


@intrinsic
def write_packed(_: Any, stack: StackType, index: Any, paths: Any, bits: Any, whole: Any) -> Any:
    """Write the paths chosen by `bits` side by side. Rubbish fills the rest of the vector."""

    def emit(builder: Any, base: Any, at: Any, fields: Any, chosen: Any, wanted: Any) -> None:
        if stack.form.simd == "portable":
            return  # never reached, but Numba compiles both sides of a branch
        pack = vectors.packer(builder, stack.lanes, chosen)

        def copy(field: int) -> None:
            packed = pack(builder.extract_value(fields, field))
            vectors.store(builder, packed, _at(builder, base, field, at))

        _copied_fields(builder, stack.form, wanted, copy)

    return types.none(stack, types.uint64, paths, types.uint64, types.boolean), _emitter(emit)


@intrinsic
def write_indices(_: Any, stack: StackType, index: Any, first: Any, bits: Any) -> Any:
    """List the chosen paths' indices where their board numbers will go; see `fetch`."""

    def emit(builder: Any, base: Any, at: Any, offset: Any, chosen: Any) -> None:
        form, vector = stack.form, stack.lanes.vector
        if form.simd != "portable":
            return  # as in `write_packed`
        orders = vectors.set_lanes_first(form.width).astype(form.dtype)
        order = vectors.load(builder, vector, vectors.table_row(builder, orders, chosen))
        indices = builder.add(order, vectors.splat(builder, vector, offset))
        vectors.store(builder, indices, _at(builder, base, form.fields - 1, at))

    return types.none(stack, types.uint64, types.uint64, types.uint64), _emitter(emit)


@intrinsic
def fetch(_: Any, stack: StackType, index: Any, whole: Any) -> Any:
    """Replace one listed index with the path that it points to."""

    def emit(builder: Any, base: Any, at: Any, wanted: Any) -> None:
        source = builder.zext(builder.load(_at(builder, base, stack.form.fields - 1, at)), I64)

        def copy(field: int) -> None:
            value = builder.load(_at(builder, base, field, source))
            builder.store(value, _at(builder, base, field, at))

        _copied_fields(builder, stack.form, wanted, copy)

    return types.none(stack, types.uint64, types.boolean), _emitter(emit)

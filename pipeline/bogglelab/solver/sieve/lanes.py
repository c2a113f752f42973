"""A Numba type for one vector of unsigned lanes, with the operators that integers have."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model
from numpy.typing import NDArray

from bogglelab.jit import intrinsic
from bogglelab.solver.sieve.path_format import PathFormat

Lanes = Any  # as kernels see it

I32, I64 = ir.IntType(32), ir.IntType(64)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, form: PathFormat) -> None:
        self.form = form
        super().__init__(f"Lanes({form})")

    @property
    def vector(self) -> Any:
        return ir.VectorType(ir.IntType(self.form.field_bits), self.form.width)


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, lanes.vector)


def splat(builder: Any, vector: Any, number: Any) -> Any:
    if number.type.width != vector.element.width:
        resize = builder.trunc if number.type.width > vector.element.width else builder.zext
        number = resize(number, vector.element)
    first = builder.insert_element(vector(ir.Undefined), number, I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(I32, vector.count)(None))


def table_row(builder: Any, table: NDArray[Any], row: Any) -> Any:
    """A pointer to one row of a table that is compiled into the kernel."""
    name = f"table_{abs(hash(table.tobytes()))}"
    data = builder.module.globals.get(name)
    if data is None:
        content = cgutils.make_bytearray(table.tobytes())
        data = cgutils.global_constant(builder.module, name, content)
        data.align = 64
    return builder.gep(data, [I64(0), builder.mul(row, I64(table.strides[0]))])


def load(builder: Any, kind: Any, pointer: Any) -> Any:
    return builder.load(builder.bitcast(pointer, kind.as_pointer()), align=4)


def store(builder: Any, value: Any, pointer: Any) -> None:
    builder.store(value, builder.bitcast(pointer, value.type.as_pointer()), align=4)


def set_lanes_first(width: int) -> NDArray[np.uint32]:
    """[bits]: the numbers of the lanes whose bit is set, followed by the others."""
    unset = ~np.arange(1 << width)[:, None] >> np.arange(width) & 1
    return np.argsort(unset, kind="stable").astype(np.uint32)


def packer(builder: Any, lanes: LanesType, bits: Any) -> Callable[[Any], Any]:
    """A function that emits code to move the lanes chosen by `bits` to the front."""
    vector, form = lanes.vector, lanes.form

    def call(name: str, *arguments: Any) -> Any:
        kind = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)

    if form.simd == "avx512":
        flags = ir.VectorType(ir.IntType(1), form.width)
        mask = builder.bitcast(builder.trunc(bits, ir.IntType(form.width)), flags)
        name = f"llvm.x86.avx512.mask.compress.v{form.width}i{form.field_bits}"
        # Merging into the source avoids the zeroing form, which is slow on AMD.
        return lambda value: call(name, value, value, mask)

    # AVX2 permutes 32-bit pieces, so a 64-bit lane moves as two.
    pieces, eight = form.field_bits // 32, ir.VectorType(I32, 8)
    orders = set_lanes_first(form.width)[:, :, None] * pieces + np.arange(pieces, dtype=np.uint32)
    order = load(builder, eight, table_row(builder, orders, bits))
    return lambda value: builder.bitcast(
        call("llvm.x86.avx2.permd", builder.bitcast(value, eight), order), vector
    )


@intrinsic
def nonzero_bits(_: Any, lanes: LanesType) -> Any:
    """Bit k says whether lane k is not zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.icmp_unsigned("!=", arguments[0], lanes.vector(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(lanes.form.width)), I64)

    return types.uint64(lanes), emit


def _define(python_operator: Callable[..., Any], instruction: str) -> None:
    """Let an operator take lanes on its left, and lanes or one integer for all on its right."""

    @intrinsic
    def apply(_: Any, left: LanesType, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            other = arguments[1] if right == left else splat(builder, left.vector, arguments[1])
            return getattr(builder, instruction)(arguments[0], other)

        return left(left, right), emit

    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba wants the lambda's signature
        return (lambda left, right: apply(left, right)) if isinstance(left, LanesType) else None

    overload(python_operator)(choose)


_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
_define(operator.sub, "sub")
_define(operator.lshift, "shl")
_define(operator.rshift, "lshr")

"""Vector operations for the prover's kernels. LLVM picks each CPU's instructions for them.

*Bounds* are sixteen 16-bit lanes in one value. Their sums saturate, so that `UNBOUNDED` stands for
that much or more. A set of lanes is a number with a bit for each.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from bogglelab.jit import intrinsic
from bogglelab.solver.bits import emit_byte_shuffle

LANES = 16
UNBOUNDED = 0xFFFF

_I8, _I16, _I32, _I64 = map(ir.IntType, (8, 16, 32, 64))
_VECTOR = ir.VectorType(_I16, LANES)


class _BoundsType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="bounds")


@register_model(_BoundsType)
class _BoundsModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_BOUNDS, _NUMBER = _BoundsType(), types.int64


def _emitting(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Adapt a function of a builder and its operands to the form that Numba calls."""
    return lambda _context, builder, _signature, operands: emit(builder, *operands)


def _llvm(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v16i16")
    return builder.call(function, operands)


def _address(builder: Any, memory: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(memory, [at]), _VECTOR.as_pointer())


def _filled(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), builder.trunc(number, _I16), _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, LANES)(None))


@intrinsic
def load(_: Any, memory: Any, at: Any) -> Any:
    """Read bounds from four words of memory."""

    def emit(builder: Any, memory: Any, at: Any) -> Any:
        return builder.load(_address(builder, memory, at), align=8)

    return _BOUNDS(memory, _NUMBER), _emitting(emit)


@intrinsic
def store(_: Any, memory: Any, at: Any, bounds: Any) -> Any:
    """Write bounds to four words of memory."""

    def emit(builder: Any, memory: Any, at: Any, bounds: Any) -> Any:
        builder.store(bounds, _address(builder, memory, at), align=8)
        return at

    return _NUMBER(memory, _NUMBER, _BOUNDS), _emitting(emit)


@intrinsic
def filled(_: Any, number: Any) -> Any:
    """Return bounds with one number in every lane."""
    return _BOUNDS(_NUMBER), _emitting(_filled)


@intrinsic
def added(_: Any, a: Any, b: Any) -> Any:
    """Add two bounds, lane by lane."""
    return a(a, b), _emitting(lambda builder, *both: _llvm(builder, "uadd.sat", _VECTOR, *both))


@intrinsic
def greater(_: Any, a: Any, b: Any) -> Any:
    """Take the greater of two bounds, lane by lane."""
    return a(a, b), _emitting(lambda builder, *both: _llvm(builder, "umax", _VECTOR, *both))


@intrinsic
def blended(_: Any, lanes: Any, inside: Any, outside: Any) -> Any:
    """Take a set of lanes from `inside`, and the others from `outside`."""

    def emit(builder: Any, lanes: Any, inside: Any, outside: Any) -> Any:
        bits = _VECTOR([1 << lane for lane in range(LANES)])
        is_inside = builder.icmp_unsigned("==", builder.and_(_filled(builder, lanes), bits), bits)
        return builder.select(is_inside, inside, outside)

    return _BOUNDS(_NUMBER, _BOUNDS, _BOUNDS), _emitting(emit)


@intrinsic
def largest(_: Any, bounds: Any) -> Any:
    """Return the largest lane's value."""

    def emit(builder: Any, bounds: Any) -> Any:
        return builder.zext(_llvm(builder, "vector.reduce.umax", _I16, bounds), _I64)

    return _NUMBER(_BOUNDS), _emitting(emit)


@intrinsic
def lanes_equal_to(_: Any, bounds: Any, number: Any) -> Any:
    """Return the set of lanes that hold a number."""

    def emit(builder: Any, bounds: Any, number: Any) -> Any:
        is_equal = builder.icmp_unsigned("==", bounds, _filled(builder, number))
        return builder.zext(builder.bitcast(is_equal, _I16), _I64)

    return _NUMBER(_BOUNDS, _NUMBER), _emitting(emit)


@intrinsic
def lane_of(_: Any, bounds: Any, lane: Any) -> Any:
    """Return one lane's value."""

    def emit(builder: Any, bounds: Any, lane: Any) -> Any:
        return builder.zext(builder.extract_element(bounds, lane), _I64)

    return _NUMBER(_BOUNDS, _NUMBER), _emitting(emit)


@intrinsic
def shuffled_digits(_: Any, digits: Any, sources: Any) -> Any:
    """Rearrange a number's 16 hexadecimal digits. Digit k of the result is digit `sources[k]`."""
    as_bytes, as_pairs = ir.VectorType(_I8, 16), ir.VectorType(_I16, 8)

    def spread(builder: Any, number: Any) -> Any:
        pairs = builder.zext(builder.bitcast(number, ir.VectorType(_I8, 8)), as_pairs)
        doubled = builder.or_(pairs, builder.shl(pairs, as_pairs([4] * 8)))
        return builder.bitcast(builder.and_(doubled, as_pairs([0x0F0F] * 8)), as_bytes)

    def emit(context: Any, builder: Any, _signature: Any, operands: Any) -> Any:
        picked = emit_byte_shuffle(builder, *(spread(builder, each) for each in operands))
        pairs = builder.bitcast(picked, as_pairs)
        joined = builder.or_(pairs, builder.lshr(pairs, as_pairs([4] * 8)))
        return builder.bitcast(builder.trunc(joined, ir.VectorType(_I8, 8)), _I64)

    return _NUMBER(_NUMBER, _NUMBER), emit

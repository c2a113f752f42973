"""Machine operations for kernels."""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numpy as np
from llvmlite import ir
from llvmlite.binding import get_host_cpu_features, get_process_triple
from numba import config, types
from numba.core import cgutils

from bogglelab.jit import intrinsic

# In a kernel, `int` would leave an unsigned number unsigned.
signed = cast(Callable[[Any], int], np.int64)


@cache
def cpu_features() -> set[str]:
    """Return those of the CPU that Numba compiles for."""
    if get_process_triple().startswith(("aarch64", "arm64")):
        return {"neon"}  # which all of them have, although LLVM cannot always tell
    flags = config.CPU_FEATURES
    flags = get_host_cpu_features().flatten() if flags is None else flags
    return {flag[1:] for flag in flags.split(",") if flag.startswith("+") and config.ENABLE_AVX}


@intrinsic
def popcount(_: Any, value: Any) -> Any:
    """Count the bits that are set, in a kernel."""
    return value(value), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


@intrinsic
def lowest_bit(_: Any, value: Any) -> Any:
    """Return the position of the lowest bit that is set. There must be one."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return value(value), emit


@intrinsic
def leading_zeros(_: Any, value: Any) -> Any:
    """Count the bits above the highest that is set. There must be one."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctlz(arguments[0], cgutils.true_bit)

    return value(value), emit


@intrinsic
def pointer_to(_: Any, array: Any) -> Any:
    """Return an array's address, which is cheaper to pass and to index than the array is."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.make_array(array)(context, builder, arguments[0]).data

    return types.CPointer(array.dtype)(array), emit


@intrinsic
def pointer_as(_: Any, pointer: Any, index: Any, kind: Any) -> Any:
    """Return the address of `pointer[index]`, as that of numbers of another NumPy type."""
    result = types.CPointer(kind.instance_type)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.gep(arguments[0], [arguments[1]])
        return builder.bitcast(address, context.get_value_type(result))

    return result(pointer, types.int64, kind), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask the cache for `array[index]`, which need not exist."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        operands = [address, *map(cgutils.int32_t, (0, 3, 1))]  # read, keep close, data
        kind = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), operands
        )
        return context.get_dummy_value()

    return types.none(array, types.int64), emit


def emit_byte_shuffle(builder: Any, table: Any, positions: Any) -> Any:
    """Emit the look-up of 16 positions, each below 16, in a table of 16 bytes."""
    name = None
    if "neon" in cpu_features():
        name = "llvm.aarch64.neon.tbl1.v16i8"
    elif "ssse3" in cpu_features():
        name = "llvm.x86.ssse3.pshuf.b.128"
    if name:
        kind = ir.FunctionType(table.type, [table.type, positions.type])
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(function, [table, positions])
    picked = table.type(ir.Undefined)
    for lane in map(cgutils.int32_t, range(16)):
        byte = builder.extract_element(table, builder.extract_element(positions, lane))
        picked = builder.insert_element(picked, byte, lane)
    return picked

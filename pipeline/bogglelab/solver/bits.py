"""Machine operations for kernels."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from bogglelab.jit import intrinsic

# In a kernel, `int` would leave an unsigned number unsigned.
signed = cast(Callable[[Any], int], np.int64)


@intrinsic
def popcount(_: Any, value: Any) -> Any:
    """Count the bits that are set, in a kernel."""
    return value(value), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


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

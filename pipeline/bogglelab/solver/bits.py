"""Bit counting for kernels."""

from typing import Any

from bogglelab.jit import intrinsic


@intrinsic
def popcount(_: Any, value: Any) -> Any:
    return value(value), lambda context, builder, signature, arguments: builder.ctpop(*arguments)

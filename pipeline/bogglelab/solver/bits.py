"""Integer operations for kernels."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from bogglelab.jit import intrinsic

# In a kernel, `int` would leave an unsigned number unsigned.
signed = cast(Callable[[Any], int], np.int64)


@intrinsic
def popcount(_: Any, value: Any) -> Any:
    return value(value), lambda context, builder, signature, arguments: builder.ctpop(*arguments)

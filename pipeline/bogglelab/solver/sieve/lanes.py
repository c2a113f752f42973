"""Writing vector code with Python's operators.

An operator here computes nothing. It emits an LLVM instruction, while Numba compiles a kernel.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import NDArray

from bogglelab.solver.bits import cpu_features, emit_byte_shuffle
from bogglelab.solver.sieve.path_format import Simd

I32, I64 = ir.IntType(32), ir.IntType(64)
_BYTES = ir.VectorType(ir.IntType(8), 16)


def _operator(instruction: str) -> Callable[["Lanes", "Lanes | int"], "Lanes"]:
    def emit(self: "Lanes", other: "Lanes | int") -> "Lanes":
        return self.new(getattr(self.builder, instruction)(self.code, self.like(other).code))

    return emit


class Lanes:
    """A vector of unsigned integers, or a single one. On the right, one stands for every lane."""

    def __init__(self, builder: Any, code: Any) -> None:
        self.builder, self.code = builder, code

    __and__, __or__, __xor__ = _operator("and_"), _operator("or_"), _operator("xor")
    __add__, __sub__, __mul__ = _operator("add"), _operator("sub"), _operator("mul")
    __lshift__, __rshift__ = _operator("shl"), _operator("lshr")

    def __invert__(self) -> "Lanes":
        return self.new(self.builder.not_(self.code))

    def new(self, code: Any) -> "Lanes":
        return Lanes(self.builder, code)

    def like(self, other: "Lanes | int") -> "Lanes":
        """`other`, with our number and size of lanes."""
        kind = self.code.type
        if not isinstance(other, Lanes):
            return self.new(kind(int(other)))
        if other.code.type == kind:
            return other
        first = other.resized(kind.element.width).code
        first = self.builder.insert_element(kind(ir.Undefined), first, I32(0))
        return self.new(
            self.builder.shuffle_vector(first, first, ir.VectorType(I32, kind.count)(None))
        )

    def resized(self, bits: int) -> "Lanes":
        kind, lane = self.code.type, ir.IntType(bits)
        is_vector = isinstance(kind, ir.VectorType)
        narrows = (kind.element if is_vector else kind).width > bits
        resize = self.builder.trunc if narrows else self.builder.zext
        return self.new(resize(self.code, ir.VectorType(lane, kind.count) if is_vector else lane))

    def shuffled(self, other: "Lanes", lanes: Iterable[int]) -> "Lanes":
        """Pick lanes by number, from ours followed by the other's."""
        order = list(lanes)
        picks = ir.VectorType(I32, len(order))(order)
        return self.new(self.builder.shuffle_vector(self.code, other.code, picks))

    def joined(self, other: "Lanes") -> "Lanes":
        return self.shuffled(other, range(2 * self.code.type.count))

    def at_most(self, limit: int) -> "Lanes":
        most = self.like(limit)
        return self.new(self.builder.select(self.is_below(most), self.code, most.code))

    def is_set(self) -> Any:
        return self.builder.icmp_unsigned("!=", self.code, self.code.type(None))

    def choose(self, if_set: "Lanes", if_zero: "Lanes | int") -> "Lanes":
        return self.new(self.builder.select(self.is_set(), if_set.code, if_set.like(if_zero).code))

    def is_below(self, other: "Lanes") -> Any:
        return self.builder.icmp_signed("<", self.code, self.like(other).code)

    def nonzero_bits(self, among: Any = None) -> "Lanes":
        """Bit k says whether lane k is not zero, and is among those wanted."""
        flags = self.is_set() if among is None else self.builder.and_(self.is_set(), among)
        if "neon" in cpu_features():
            return _summed_bits(self.new(flags))
        bits = self.builder.bitcast(flags, ir.IntType(self.code.type.count))
        return self.new(bits).resized(64)

    def popcount(self) -> "Lanes":
        return self.new(self.builder.ctpop(self.code))

    def load(self, kind: Any) -> "Lanes":
        """Read from the address that this is."""
        pointer = self.builder.bitcast(self.code, kind.as_pointer())
        return self.new(self.builder.load(pointer, align=1))

    def store(self, value: "Lanes") -> None:
        pointer = self.builder.bitcast(self.code, value.code.type.as_pointer())
        self.builder.store(value.code, pointer, align=1)

    def variable(self) -> "Lanes":
        """The address of a copy of this, which a branch can then overwrite."""
        return self.new(cgutils.alloca_once_value(self.builder, self.code))

    def offset(self, size: "Lanes | int") -> "Lanes":
        """The address that many bytes on from this one."""
        return self.new(self.builder.gep(self.code, [self.new(I64(0)).like(size).code]))

    def row_of(self, table: NDArray[Any]) -> "Lanes":
        """The address of this row of a table, which is compiled into the kernel."""
        module, name = self.builder.module, f"table_{abs(hash(table.tobytes()))}"
        if name not in module.globals:
            content = cgutils.make_bytearray(table.tobytes())
            cgutils.global_constant(module, name, content).align = 64
        row = (self * table.strides[0]).code
        return self.new(self.builder.gep(module.globals[name], [I64(0), row]))


def _call(builder: Any, name: str, *arguments: Any, gives: Any = None) -> Lanes:
    """Use an LLVM intrinsic. Unless told otherwise, it gives a vector like its first."""
    kinds = [argument.type for argument in arguments]
    signature = ir.FunctionType(gives or kinds[0], kinds)
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}")
    return Lanes(builder, builder.call(function, arguments))


def _summed_bits(flags: Lanes) -> Lanes:
    """Gather a bit from each lane by adding up powers of two, since NEON has no instruction to."""
    builder, count = flags.builder, flags.code.type.count
    if count <= 8:
        kind = ir.VectorType(ir.IntType(128 // count), count)
        powers = builder.select(flags.code, kind([1 << n for n in range(count)]), kind(None))
        name = f"vector.reduce.add.v{count}{kind.element}"
        return _call(builder, name, powers, gives=kind.element).resized(64)
    kind = ir.VectorType(ir.IntType(8), count)
    weights = kind([1 << n % 8 for n in range(count)])
    powers = flags.new(builder.select(flags.code, weights, kind(None)))
    low, high = (powers.shuffled(powers, range(at, at + 16)).code for at in (0, count - 16))
    for _ in range(3):  # each adds neighbours, so that eight lanes end in one
        low = high = _call(builder, "aarch64.neon.addp.v16i8", low, high).code
    sums = builder.bitcast(low, ir.VectorType(ir.IntType(count), 128 // count))
    return flags.new(builder.extract_element(sums, I32(0))).resized(64)


def _lane_orders(width: int) -> NDArray[np.int64]:
    """[bits]: the numbers of the lanes whose bit is set, followed by the others."""
    return np.argsort(~np.arange(1 << width)[:, None] >> np.arange(width) & 1, kind="stable")


def _byte_orders(width: int, lane_bytes: int) -> NDArray[np.uint8]:
    """[bits]: as `_lane_orders`, but the numbers of those lanes' bytes."""
    return (_lane_orders(width)[:, :, None] * lane_bytes + np.arange(lane_bytes)).astype(np.uint8)


def chosen_lanes(bits: Lanes, numbers: NDArray[Any]) -> Lanes:
    """Look up a vector of the numbers whose bits are set, followed by the others."""
    kind = ir.VectorType(ir.IntType(8 * numbers.itemsize), len(numbers))
    return bits.row_of(numbers[_lane_orders(len(numbers))]).load(kind)


def store_chosen_of_two(
    bits: Lanes, pairs: Sequence[tuple[Lanes, Lanes]], to: Sequence[Lanes]
) -> None:
    """As `store_chosen`, from two vectors at once, which mostly takes one store. Needs VBMI2."""
    builder, kind = bits.builder, pairs[0][0].code.type
    width, lane_bits = kind.count, kind.element.width
    lanes = ir.VectorType(ir.IntType(8), 2 * width)(list(range(2 * width)))
    mask = builder.bitcast(bits.resized(2 * width).code, ir.VectorType(ir.IntType(1), 2 * width))
    order = _call(builder, f"x86.avx512.mask.compress.v{2 * width}i8", lanes, lanes, mask).code

    def move(start: int) -> None:
        half = ir.VectorType(I32, width)(list(range(start, start + width)))
        sources = bits.new(builder.shuffle_vector(order, order, half)).resized(lane_bits).code
        name = f"x86.avx512.vpermi2var.{'d' if lane_bits == 32 else 'q'}.512"
        for (first, second), address in zip(pairs, to, strict=True):
            packed = _call(builder, name, first.code, sources, second.code)
            address.offset(start * lane_bits // 8).store(packed)

    move(0)
    with builder.if_then(bits.like(width).is_below(bits.popcount()), likely=False):
        move(width)


def store_chosen_shorts(bits: Lanes, source: Lanes, to: Lanes) -> None:
    """As `store_chosen`, for the eight 16-bit numbers at `source`."""
    order = bits.row_of(_byte_orders(8, 2)).load(_BYTES)
    to.store(to.new(emit_byte_shuffle(to.builder, source.load(_BYTES).code, order.code)))


def store_chosen(simd: Simd, bits: Lanes, vectors: Sequence[Lanes], to: Sequence[Lanes]) -> None:
    """Store each vector's chosen lanes side by side. Rubbish may follow, to a vector's length."""
    builder, kind = bits.builder, vectors[0].code.type
    width, lane_bits = kind.count, kind.element.width

    if simd == "avx512":
        mask = builder.bitcast(bits.resized(width).code, ir.VectorType(ir.IntType(1), width))
        for vector, address in zip(vectors, to, strict=True):
            # Merging into the source avoids the zeroing form, which is slow on AMD.
            name = f"x86.avx512.mask.compress.v{width}i{lane_bits}"
            address.store(_call(builder, name, vector.code, vector.code, mask))
        return

    orders = _lane_orders(width)
    if simd == "avx2":
        pieces, eight = lane_bits // 32, ir.VectorType(I32, 8)  # a 64-bit lane moves as two
        orders = (orders[:, :, None] * pieces + np.arange(pieces)).astype(np.uint32)
        order = bits.row_of(orders).load(eight).code
        for vector, address in zip(vectors, to, strict=True):
            address.store(
                _call(builder, "x86.avx2.permd", builder.bitcast(vector.code, eight), order)
            )
        return

    if simd == "neon":
        order = bits.row_of(_byte_orders(width, lane_bits // 8))
        for vector, address in zip(vectors, to, strict=True):
            whole = bits.new(builder.bitcast(vector.code, ir.VectorType(ir.IntType(8), 32)))
            table = [whole.shuffled(whole, range(at, at + 16)).code for at in (0, 16)]
            for at in (0, 16):
                places = order.offset(at).load(_BYTES).code
                address.offset(at).store(_call(builder, "aarch64.neon.tbl2.v16i8", *table, places))
        return

    copies = [bits.new(cgutils.alloca_once(builder, ir.IntType(8), 32)) for _ in vectors]
    for vector, copy in zip(vectors, copies, strict=True):
        copy.store(vector)
    row = bits.row_of((orders * lane_bits // 8).astype(np.uint8))

    def move(lanes: range) -> None:
        for lane in lanes:
            source = row.offset(lane).load(ir.IntType(8)).resized(64)
            for copy, address in zip(copies, to, strict=True):
                address.offset(lane * lane_bits // 8).store(copy.offset(source).load(kind.element))

    move(range(width // 2))
    with builder.if_then(bits.like(width // 2).is_below(bits.popcount())):
        move(range(width // 2, width))

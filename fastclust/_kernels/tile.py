"""A tile: up to 6 rows of 2 vector registers, as a value that kernels compute with.

Tiles add, subtract, multiply and divide elementwise. Every operation is a generic LLVM vector
instruction, so the same code serves any CPU; only the number of lanes follows the host.
"""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import extending
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from fastclust._kernels import cpu

# Numba types these only in part.
types: Any = numba.types
intrinsic: Callable[[Any], Any] = extending.intrinsic

ROWS = 6
# Bytes in one row of a tile: two registers.
ROW_BYTES = 2 * cpu.REGISTER_BYTES

_INT32 = ir.IntType(32)


class Tile(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, rows: int = ROWS) -> None:
        self.dtype, self.rows = dtype, rows
        self.width = ROW_BYTES * 4 // dtype.bitwidth
        element = ir.FloatType() if dtype.bitwidth == 32 else ir.DoubleType()
        self.vector = ir.VectorType(element, self.width)
        super().__init__(f"Tile({dtype}, {rows})")


@register_model(Tile)
class _TileModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, tile: Tile) -> None:
        super().__init__(manager, tile, ir.ArrayType(tile.vector, 2 * tile.rows))


def _registers(builder: Any, tile: Any) -> list[Any]:
    return [builder.extract_value(tile, index) for index in range(tile.type.count)]


def _splat(builder: Any, value: Any, width: int) -> Any:
    vector = ir.VectorType(value.type, width)(ir.Undefined)
    first = builder.insert_element(vector, value, _INT32(0))
    return builder.shuffle_vector(first, vector, ir.VectorType(_INT32, width)(None))


def _llvm(builder: Any, name: str, *args: Any, result: Any = None, flags: Any = ()) -> Any:
    vector = args[-1].type
    suffix = f"v{vector.count}f{32 if vector.element == ir.FloatType() else 64}"
    kind = ir.FunctionType(result or vector, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}")
    return builder.call(function, args, fastmath=flags)


def _address(
    context: Any, builder: Any, signature: Any, args: Any, down: int, right: int, span: int
) -> Any:
    """Point at `span` elements from array[row + down, column + right]; args start with those."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, args[0])
    row, column = (context.cast(builder, args[i], signature.args[i], types.intp) for i in (1, 2))

    def element(offset: int) -> Any:
        index = [builder.add(row, row.type(down)), builder.add(column, column.type(offset))]
        check = context.enable_boundscheck
        return cgutils.get_item_pointer(context, builder, kind, array, index, boundscheck=check)

    if context.enable_boundscheck:
        element(right + span - 1)
    return element(right)


def _row_pointers(context: Any, builder: Any, signature: Any, args: Any, down: int) -> list[Any]:
    tile = Tile(signature.args[0].dtype)
    halves = (
        _address(context, builder, signature, args, down, right, tile.width)
        for right in (0, tile.width)
    )
    return [builder.bitcast(half, tile.vector.as_pointer()) for half in halves]


def _loader(rows: Any) -> Any:
    def typed(_: Any, array: Any, row: Any, column: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            loaded = {
                down: [
                    builder.load(pointer, align=4)
                    for pointer in _row_pointers(context, builder, signature, args, down)
                ]
                for down in dict.fromkeys(rows)
            }
            return cgutils.pack_array(builder, [half for down in rows for half in loaded[down]])

        return Tile(array.dtype, len(rows))(array, row, column), generate

    return intrinsic(typed)


# load(array, row, column): the tile whose corner is array[row, column].
load = _loader(range(ROWS))
load_one_row = _loader(range(1))
load_two_rows = _loader(range(2))
# repeat_row(array, row, column): every row of the tile is array[row, column:column + lanes].
repeat_row = _loader([0] * ROWS)


@intrinsic
def repeat_column(_: Any, array: Any, row: Any, column: Any) -> Any:
    """Every lane of the tile is array[row:row + ROWS, column]."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        registers = []
        for down in range(ROWS):
            value = builder.load(_address(context, builder, signature, args, down, 0, 1))
            registers += [_splat(builder, value, signature.return_type.width)] * 2
        return cgutils.pack_array(builder, registers)

    return Tile(array.dtype)(array, row, column), generate


@intrinsic
def filled(_: Any, like: Any, value: Any) -> Any:
    """A tile of one value, shaped like a tile, or full-sized with the dtype of an array."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        tile = signature.return_type
        scalar = context.cast(builder, args[1], signature.args[1], tile.dtype)
        return cgutils.pack_array(builder, [_splat(builder, scalar, tile.width)] * 2 * tile.rows)

    return Tile(like.dtype, getattr(like, "rows", ROWS))(like, value), generate


@intrinsic
def store(_: Any, array: Any, row: Any, column: Any, tile: Any) -> Any:
    """Write a tile with its corner at array[row, column]."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointers = [
            pointer
            for down in range(tile.rows)
            for pointer in _row_pointers(context, builder, signature, args, down)
        ]
        for register, pointer in zip(_registers(builder, args[3]), pointers, strict=True):
            builder.store(register, pointer, align=4)

    return (types.none(array, row, column, tile), generate) if tile.dtype == array.dtype else None


def _elementwise(emit: Callable[..., Any]) -> Callable[..., Any]:
    def generate(_: Any, builder: Any, __: Any, tiles: Any) -> Any:
        operands = zip(*(_registers(builder, tile) for tile in tiles), strict=True)
        return cgutils.pack_array(builder, [emit(builder, *group) for group in operands])

    return generate


def _unary(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda _, a: (a(a), _elementwise(emit)))


def _binary(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda _, a, b: (a(a, a), _elementwise(emit)))


def _choice(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _operator(function: Any, instruction: str) -> None:
    type_callable(function)(lambda _: lambda a, b: a if isinstance(a, Tile) and a == b else None)
    emit = _elementwise(lambda builder, a, b: getattr(builder, instruction)(a, b))
    lower_builtin(function, Tile, Tile)(emit)


_operator(operator.add, "fadd")
_operator(operator.sub, "fsub")
_operator(operator.mul, "fmul")
_operator(operator.truediv, "fdiv")

root = _unary(lambda builder, a: _llvm(builder, "sqrt", a))
absolute = _unary(lambda builder, a: _llvm(builder, "fabs", a))
smaller = _binary(_choice("<"))
larger = _binary(_choice(">"))
# 1 where the tiles differ, and 0 where they are equal.
differs = _binary(
    lambda builder, a, b: builder.select(
        builder.fcmp_unordered("!=", a, b), a.type([1.0] * a.type.count), a.type(None)
    )
)


def _constant(vector: Any, value: Any) -> Any:
    return vector([value] * vector.count)


def _series(builder: Any, x: Any, coefficients: list[float]) -> Any:
    total = _constant(x.type, coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        total = _llvm(builder, "fmuladd", total, x, _constant(x.type, coefficient))
    return total


def _split_series(builder: Any, x: Any, coefficients: list[float]) -> Any:
    """Even and odd powers are summed apart, so that each step waits for half as many."""
    square = builder.fmul(x, x)
    even, odd = (_series(builder, square, coefficients[first::2]) for first in (0, 1))
    return _llvm(builder, "fmuladd", odd, x, even)


def _exp2(builder: Any, exponent: Any) -> Any:
    words = ir.VectorType(ir.IntType(64), exponent.type.count)
    exponent = _choice(">")(builder, exponent, _constant(exponent.type, -1000.0))
    nearest = _llvm(builder, "rint", exponent)
    coefficients = [math.log(2) ** i / math.factorial(i) for i in range(13)]
    value = _split_series(builder, builder.fsub(exponent, nearest), coefficients)
    shift = builder.shl(builder.fptosi(nearest, words), _constant(words, 52))
    return builder.bitcast(builder.add(builder.bitcast(value, words), shift), exponent.type)


# 2 ** exponent, for float64. It is never below 2 ** -1000.
exp2 = _unary(_exp2)


def _power(builder: Any, base: Any, exponent: Any) -> Any:
    """2 ** (exponent * log2(base)), by series. LLVM's own pow calls C once for each lane."""
    words = ir.VectorType(ir.IntType(64), base.type.count)

    def constant(value: Any) -> Any:
        return _constant(words if isinstance(value, int) else base.type, value)

    series = functools.partial(_series, builder)

    # base = 2 ** whole * rest, with rest between the roots of 1/2 and 2.
    bits = builder.bitcast(base, words)
    whole = builder.ashr(builder.sub(bits, constant(0x3FE6A09E667F3BCD)), constant(52))
    rest = builder.bitcast(builder.sub(bits, builder.shl(whole, constant(52))), base.type)
    z = builder.fdiv(builder.fsub(rest, constant(1.0)), builder.fadd(rest, constant(1.0)))
    log = series(builder.fmul(z, z), [2 / math.log(2) / (2 * i + 1) for i in range(10)])
    log = builder.fmul(
        exponent, _llvm(builder, "fmuladd", log, z, builder.sitofp(whole, base.type))
    )

    value = _exp2(builder, log)
    return builder.select(builder.fcmp_ordered(">", base, constant(0.0)), value, constant(0.0))


# power(base, exponent): for float64 bases from 0 to about 1, and positive exponents.
power = _binary(_power)


def polynomial(coefficients: list[Any]) -> Any:
    """Make a function of a tile."""
    return _unary(lambda builder, x: _split_series(builder, x, coefficients))


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, fused where the CPU can."""
    return a(a, a, a), _elementwise(lambda builder, *args: _llvm(builder, "fmuladd", *args))


@intrinsic
def where_below(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` where a < b, and `otherwise` elsewhere."""
    return a(a, a, a, a), _elementwise(
        lambda builder, a, b, *options: builder.select(builder.fcmp_ordered("<", a, b), *options)
    )


@intrinsic
def first_lanes(_: Any, tile: Any, count: Any) -> Any:
    """Zero every lane from `count` on."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        limit = _splat(builder, builder.sitofp(args[1], tile.vector.element), tile.width)
        kept = []
        for index, register in enumerate(_registers(builder, args[0])):
            lanes = [float(index % 2 * tile.width + lane) for lane in range(tile.width)]
            inside = builder.fcmp_ordered("<", tile.vector(lanes), limit)
            kept.append(builder.select(inside, register, tile.vector(None)))
        return cgutils.pack_array(builder, kept)

    return tile(tile, types.intp), generate


@intrinsic
def off_diagonal(_: Any, tile: Any, first: Any) -> Any:
    """Put infinity in lane first + r of each row r."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        mark = _splat(builder, builder.sitofp(args[1], tile.vector.element), tile.width)
        infinity, kept = tile.vector([math.inf] * tile.width), []
        for index, register in enumerate(_registers(builder, args[0])):
            lanes = [
                float(index % 2 * tile.width + lane - index // 2) for lane in range(tile.width)
            ]
            on_it = builder.fcmp_ordered("==", tile.vector(lanes), mark)
            kept.append(builder.select(on_it, infinity, register))
        return cgutils.pack_array(builder, kept)

    return tile(tile, types.intp), generate


@intrinsic
def least_row(_: Any, tile: Any) -> Any:
    """Every row of the result holds each lane's least value."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        registers = _registers(builder, args[0])
        least = registers[:2]
        for index in range(2, len(registers)):
            least[index % 2] = _choice("<")(builder, least[index % 2], registers[index])
        return cgutils.pack_array(builder, least * tile.rows)

    return tile(tile), generate


@intrinsic
def any_below(_: Any, a: Any, b: Any) -> Any:
    """Whether any element of a is less than its partner in b."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        found = ir.VectorType(ir.IntType(1), a.width)(None)
        for pair in zip(_registers(builder, args[0]), _registers(builder, args[1]), strict=True):
            found = builder.or_(found, builder.fcmp_ordered("<", *pair))
        bits = builder.bitcast(found, ir.IntType(a.width))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(a, a), generate


@intrinsic
def bits_below(_: Any, a: Any, b: Any) -> Any:
    """A bit for each element, in row order, set where a < b. Needs at most 64 elements."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        word = ir.IntType(64)
        bits = word(0)
        pairs = zip(_registers(builder, args[0]), _registers(builder, args[1]), strict=True)
        for index, pair in enumerate(pairs):
            found = builder.bitcast(builder.fcmp_ordered("<", *pair), ir.IntType(a.width))
            bits = builder.or_(bits, builder.shl(builder.zext(found, word), word(index * a.width)))
        return bits

    return types.uint64(a, a), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit."""
    return types.int64(bits), lambda _, builder, __, args: builder.cttz(args[0], ir.IntType(1)(1))


@intrinsic
def greatest(_: Any, tile: Any) -> Any:
    """The greatest element."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        larger = functools.partial(_choice(">"), builder)
        lanes = functools.reduce(larger, _registers(builder, args[0]))
        values = [builder.extract_element(lanes, _INT32(lane)) for lane in range(tile.width)]
        return functools.reduce(larger, values)

    return tile.dtype(tile), generate


@intrinsic
def row_sums(_: Any, tile: Any) -> Any:
    """The sum of each row, as a tuple."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        registers, scalar = _registers(builder, args[0]), tile.vector.element
        sums = [
            _llvm(
                builder, "vector.reduce.fadd", scalar(-0.0), row, result=scalar, flags=["reassoc"]
            )
            for row in map(builder.fadd, registers[::2], registers[1::2], strict=True)
        ]
        return context.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(tile.dtype, tile.rows)(tile), generate

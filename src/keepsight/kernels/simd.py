"""A SIMD vector: sixteen float32 lanes that kernels add and multiply as one.

Features keep their channels innermost, sixteen at a time. Loops that short are not vectorised
well on their own, so kernels name the vectors outright. LLVM lowers them to whatever the
processor has: one AVX-512 register, two of AVX2 or four of NEON.
"""

import ctypes
import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from keepsight.kernels.compiler import Floats

LANES = 16
Vector: TypeAlias = Any

_IR_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)
_FLAGS = ("nsz", "contract", "arcp")
_FINITE = ("nsz", "nnan")  # which the sampler sees to; `max` is then one instruction


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Vector")


_vector = _VectorType()
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _IR_VECTOR))


def aligned_empty(*shape: int) -> Floats:
    """An array that starts on a cache line, so that no vector straddles two."""
    spare = np.empty(math.prod(shape) + LANES, np.float32)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(spare.data)) % (4 * LANES)
    return np.ndarray(shape, np.float32, spare, start)


def aligned_zeros(*shape: int) -> Floats:
    zeros = aligned_empty(*shape)
    zeros.fill(0)
    return zeros


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(definition))


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, LANES), order))


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _vector:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(ir.Constant(_IR_VECTOR, ir.Undefined), number, _INDEX(0))
    return _shuffle(builder, first, [0] * LANES)


def _pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, values[0])
    given = zip(cgutils.unpack_tuple(builder, values[1]), index_type, strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in given]
    index += [context.get_constant(types.intp, 0)] * (array_type.ndim - len(index))
    item = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(item, _IR_VECTOR.as_pointer())


def _holds_vectors(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C")


@_intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The vector that starts at `array[index]`. Indices left out are 0."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, values), align=4)

    return (_vector(array, index), emit) if _holds_vectors(array) else None


@_intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Write a vector, starting at `array[index]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _pointer(context, builder, signature, values), align=4)

    return (types.void(array, index, _vector), emit) if _holds_vectors(array) else None


@_intrinsic
def splat(_: Any, number: Any) -> Any:
    """A number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_vector(context, builder, values[0], number)

    return _vector(number), emit


@_intrinsic
def swap_halves(_: Any, value: Any) -> Any:
    """Lane i takes the value of lane i + 8, cyclically."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _shuffle(builder, values[0], [lane ^ LANES // 2 for lane in range(LANES)])

    return _vector(_vector), emit


def _add(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b, flags=_FLAGS)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b, flags=_FINITE), a, b, flags=_FINITE)


def _reduction(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0]
        for gap in (8, 4, 2, 1):
            partner = _shuffle(builder, vector, [lane ^ gap for lane in range(LANES)])
            vector = combine(builder, vector, partner)
        return builder.extract_element(vector, _INDEX(0))

    return types.float32(_vector), emit


@_intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes."""
    return _reduction(_add)


@_intrinsic
def highest(_: Any, value: Any) -> Any:
    """The largest of the lanes."""
    return _reduction(_larger)


def _define(function: Callable[..., Any], combine: Callable[[Any, Any, Any], Any]) -> None:
    """Let kernels call `function` on two vectors, or on a vector and a number."""

    def typer(left: Any, right: Any) -> Any:
        return _vector if _vector in (left, right) else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(values, signature.args, strict=True)
        return combine(builder, *(_as_vector(context, builder, *each) for each in operands))

    type_callable(function)(lambda context: typer)
    for kinds in (_vector, _vector), (_vector, types.Number), (types.Number, _vector):
        lower_builtin(function, *kinds)(emit)


for _function in operator.add, operator.iadd:
    _define(_function, _add)
for _function in operator.sub, operator.isub:
    _define(_function, lambda builder, a, b: builder.fsub(a, b, flags=_FLAGS))
for _function in operator.mul, operator.imul:
    _define(_function, lambda builder, a, b: builder.fmul(a, b, flags=_FLAGS))
_define(max, _larger)
_define(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


@_intrinsic
def on_stack(_: Any, like: Any, count: Any) -> Any:
    """A pointer to `count` (a constant) values of the type of `like`, until the kernel returns."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    kind = getattr(like, "dtype", like)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        room = cgutils.alloca_once(builder, context.get_data_type(kind), size=count.literal_value)
        room.align = 64
        return room

    return types.CPointer(kind)(like, count), emit


@_intrinsic
def peek(_: Any, like: Any, address: Any) -> Any:
    """The value at a memory address, of the type of the items of the array `like`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = builder.inttoptr(values[1], context.get_data_type(like.dtype).as_pointer())
        return builder.load(pointer, align=1)

    return like.dtype(like, types.intp), emit


@_intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """Ask for a cache line ahead of its use. Any address is safe."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = builder.inttoptr(values[0], cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, _INDEX(0), _INDEX(2), _INDEX(1)])  # read, to L2, data

    return types.void(types.intp), emit

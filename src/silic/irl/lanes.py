"""A Numba number that holds one value for each of several people.

Code written on it reads like code for one person and compiles to SIMD instructions on any
processor. Lanes never mix, so a person's result does not depend on their neighbours. Numba's own
vectoriser cannot do this job: it gives up on `exp` and `log`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

WIDTH = 8

Lanes = Any
# An array of shape (n, WIDTH): n quantities, a column for each person.
Block = NDArray[np.float64]

_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(64), WIDTH)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _DOUBLES)


def _widen(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    if numba_type == _LANES:
        return value
    number = context.cast(builder, value, numba_type, types.float64)
    first = builder.insert_element(_DOUBLES(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _lanewise(emit: Callable[..., Any], *operand_types: Any) -> Any:
    """The signature and code of an intrinsic whose plain numbers stand for every lane."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_widen(context, builder, *pair) for pair in pairs))

    return _LANES(*operand_types), codegen


def _define_operator(symbol: Any, instruction: str) -> None:
    @intrinsic
    def apply(_context: Any, left: Any, right: Any) -> Any:
        # "contract" allows fused multiply-add and no other change to IEEE arithmetic.
        return _lanewise(
            lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]),
            left,
            right,
        )

    @overload(symbol, strict=False)
    def choose(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if _LANES in (left, right) else None


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, "i" + _name), _instruction)


@intrinsic
def spread(_context: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _lanewise(lambda _builder, value: value, number)


@intrinsic
def if_less(_context: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if left < right else otherwise`."""
    return _lanewise(
        lambda builder, a, b, yes, no: builder.select(builder.fcmp_ordered("<", a, b), yes, no),
        left,
        right,
        then,
        otherwise,
    )


@intrinsic
def _low_bits_as_exponent(_context: Any, lanes: Any) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        shifted = builder.shl(builder.bitcast(value, _INTEGERS), _INTEGERS([52] * WIDTH))
        return builder.bitcast(shifted, _DOUBLES)

    return _lanewise(emit, lanes)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    block = context.make_array(signature.args[0])(context, builder, values[0])
    row = context.cast(builder, values[1], signature.args[1], types.intp)
    start = cgutils.pointer_add(builder, block.data, builder.mul(row, row.type(8 * WIDTH)))
    return builder.bitcast(start, _DOUBLES.as_pointer())


@intrinsic
def get(_context: Any, block: Any, row: Any) -> Any:
    """Read one row of a block."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _LANES(block, row), codegen


@intrinsic
def put(_context: Any, block: Any, row: Any, lanes: Any) -> Any:
    """Write one row of a block."""

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> None:
        value = _widen(context, builder, values[2], signature.args[2])
        builder.store(value, _address(context, builder, signature, values), align=8)

    return types.void(block, row, lanes), codegen


@njit
def new_block(rows: int) -> Block:
    """A block of zeros whose rows each fill one cache line."""
    memory = np.zeros((rows + 1) * WIDTH)
    skip = (-np.int64(memory.ctypes.data) // 8) % WIDTH
    return memory[skip : skip + rows * WIDTH].reshape(rows, WIDTH)


@njit(forceinline=True)
def larger(left: Lanes, right: Lanes) -> Lanes:
    return if_less(right, left, left, right)


@njit(forceinline=True)
def magnitude(lanes: Lanes) -> Lanes:
    return larger(lanes, 0.0 - lanes)


# Taylor series, highest power first, each long enough for an error below 1e-14.
_EXP_SERIES = tuple(1 / math.factorial(power) for power in reversed(range(12)))
_ATANH_SERIES = tuple(2 / (2 * power + 1) for power in reversed(range(14)))
# Adding this rounds to an integer and leaves that integer's biased exponent in the low bits.
_ROUNDER = 1.5 * 2**52 + 1023
_LN2 = math.log(2)


@njit(forceinline=True)
def _polynomial(series: tuple[float, ...], x: Lanes) -> Lanes:
    # Even and odd powers run side by side, which halves the chain of dependent steps.
    square = x * x
    odd, even = spread(series[0]), spread(series[1])
    for index in range(2, len(series), 2):
        odd = odd * square + series[index]
        even = even * square + series[index + 1]
    return odd * x + even


@njit(forceinline=True)
def softplus_and_sigmoid(x: Lanes) -> tuple[Lanes, Lanes]:
    """log(1 + e^x) and its derivative."""
    exponent = larger(0.0 - magnitude(x), -200.0)
    rounded = exponent * (1 / _LN2) + _ROUNDER
    remainder = exponent - (rounded - _ROUNDER) * _LN2
    small = _polynomial(_EXP_SERIES, remainder) * _low_bits_as_exponent(rounded)
    # log(1 + s) is 2 atanh(s / (2 + s)); one division serves that and the sigmoid.
    inverse = 1.0 / ((1.0 + small) * (2.0 + small))
    z = small * (1.0 + small) * inverse
    softplus = larger(x, 0.0) + z * _polynomial(_ATANH_SERIES, z * z)
    return softplus, if_less(x, 0.0, small, 1.0) * (2.0 + small) * inverse

"""What the golfer kernels share: array types, random numbers and bit counting."""

from typing import Any, TypeAlias, cast

import numpy as np
from numba.core.types import boolean
from numba.extending import intrinsic
from numpy.typing import NDArray

from problems.kernel import F, kernel, routine

Array: TypeAlias = NDArray[Any]


def lean_kernel(function: F) -> F:
    """A kernel that, like all it calls, allocates nothing and so counts no references.

    Numba otherwise counts a reference to every array of a tuple at every step that is handed it,
    which makes these kernels up to 30 times slower.
    """
    compiled: Any = kernel(function)
    compiled.targetoptions["_nrt"] = False
    return cast(F, compiled)


def new_dice(seed: int) -> Array:
    """The state of a random number generator that gives the same numbers on every machine."""
    return np.array([seed], np.uint64)


@routine
def roll(dice: Array, sides: int) -> int:
    """A number below `sides`, from the high half of a 64-bit linear congruential generator."""
    dice[0] = dice[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int(np.int64(dice[0] >> np.uint64(32)) * sides >> 32)


def _count_bits(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


def _lowest_bit(_context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(boolean, False))

    return word(word), emit


def _natural(_context: Any, number: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        builder.assume(builder.icmp_signed(">=", args[0], args[0].type(0)))
        return args[0]

    return number(number), emit


natural: Any = intrinsic(_natural)
"""Promises that an index is not negative, which spares Numba's code for counting from the end."""
count_bits: Any = intrinsic(_count_bits)
lowest_bit: Any = intrinsic(_lowest_bit)

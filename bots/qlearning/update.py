"""Both players' Q-update as one operation on a vector of four numbers, without a branch.

A state's *row* is Q₂(C), Q₁(C), Q₂(D), Q₁(D). Comparing its halves gives two bits that are the
greedy outcome, in the order CC, CD, DC, DD. The vectors are LLVM's portable ones, and each
operation is rounded by itself, so every processor gives the same bits.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_ROW = ir.VectorType(ir.DoubleType(), 4)


def weights(payoffs: tuple[float, float, float, float], alpha: float) -> np.ndarray:
    """For each outcome, the rows `keep`, `gain` and `payoff`, and one of padding.

    The update is keep·Q + gain·(payoff + δ max Q′). An action that wasn't played has keep = 1 and
    gain = 0, which leaves its value exactly as it was.
    """
    table = np.zeros((4, 4, 4))
    table[:, 0] = 1
    for outcome in range(4):
        first, second = divmod(outcome, 2)
        table[outcome, :3, 2 * first + 1] = 1 - alpha, alpha, payoffs[outcome]
        table[outcome, :3, 2 * second] = 1 - alpha, alpha, payoffs[2 * second + first]
    return table.ravel()


def _learn(_: Any, q: Any, row: Any, next_row: Any, table: Any, outcome: Any, delta: Any) -> Any:
    """Update row number `row` of `q` after `outcome`, and return its new greedy outcome."""

    def generate(context: Any, build: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        _, row, next_row, _, outcome, delta = values

        def address(argument: int, index: ir.Value) -> ir.Value:
            array = context.make_array(signature.args[argument])(context, build, values[argument])
            return build.gep(build.bitcast(array.data, _ROW.as_pointer()), [index])

        def pick(vector: ir.Value, *places: int) -> ir.Value:
            order = ir.VectorType(ir.IntType(32), len(places))(list(places))
            return build.shuffle_vector(vector, vector, order)

        weights_at = build.mul(outcome, outcome.type(4))
        keep, gain, payoff = (
            build.load(address(3, build.add(weights_at, outcome.type(i))), align=8)
            for i in range(3)
        )
        ahead = build.load(address(0, next_row), align=8)
        swapped = pick(ahead, 2, 3, 0, 1)
        best = build.select(build.fcmp_ordered(">", ahead, swapped), ahead, swapped)
        deltas = pick(build.insert_element(_ROW(None), delta, ir.IntType(32)(0)), 0, 0, 0, 0)
        target = build.fadd(payoff, build.fmul(deltas, best))
        old = build.load(address(0, row), align=8)
        new = build.fadd(build.fmul(keep, old), build.fmul(gain, target))
        build.store(new, address(0, row), align=8)
        defects = build.fcmp_ordered(">", pick(new, 2, 3), pick(new, 0, 1))
        return build.zext(build.bitcast(defects, ir.IntType(2)), ir.IntType(64))

    index = types.uint64
    return index(q, index, index, table, index, types.float64), generate


learn: Any = intrinsic(_learn)  # Compiled code calls it without the first argument.

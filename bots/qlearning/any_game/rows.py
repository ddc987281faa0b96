"""Search a row of Q-values without a branch, four values to an instruction."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bots.qlearning.vectors import FLOAT, INTEGER, Vector

CHUNK = 4
"""A row is filled up with −∞ to a multiple of this length."""


def _larger(first: Vector, second: Vector) -> Vector:
    return (first > second).choose(first, second)


def _largest_by_place(chunks: Sequence[Vector]) -> Vector:
    if half := len(chunks) // 2:
        return _larger(_largest_by_place(chunks[:half]), _largest_by_place(chunks[half:]))
    return chunks[0]


def _largest(chunks: Sequence[Vector]) -> Vector:
    """The largest of all their numbers, in every place."""
    most = _largest_by_place(chunks)
    most = _larger(most, most.pick([2, 3, 0, 1]))
    return _larger(most, most.pick([1, 0, 3, 2]))


def _replaced(chunks: Sequence[Vector], place: ir.Value, value: ir.Value) -> list[Vector]:
    """The row with another value in one place."""
    build, result = chunks[0].build, []
    wanted, new = Vector.repeat(build, place, CHUNK), Vector.repeat(build, value, CHUNK)
    for number, chunk in enumerate(chunks):
        places = ir.VectorType(INTEGER, CHUNK)([CHUNK * number + n for n in range(CHUNK)])
        result.append(Vector(build, places).equals(wanted).choose(new, chunk))
    return result


def _first_place(chunks: Sequence[Vector], wanted: Vector) -> ir.Value:
    """The first place in the row that has the wanted number."""
    build, bits = wanted.build, ir.IntType(max(64, CHUNK * len(chunks)))
    found = bits(0)
    for number, chunk in enumerate(chunks):
        equal = build.bitcast(
            build.fcmp_ordered("==", chunk.value, wanted.value), ir.IntType(CHUNK)
        )
        found = build.or_(found, build.shl(build.zext(equal, bits), bits(CHUNK * number)))
    return build.trunc(build.cttz(found, cgutils.true_bit), INTEGER)


def _put_and_search(_: Any, q: Any, start: Any, chunks: Any, place: Any, value: Any) -> Any:
    """Put `value` in a `place` of the row that begins at `q[start]`, and search the row.

    The result is the first place of its largest value, that value, and the largest of the others.
    `chunks` is a tuple with an entry for each chunk of the row, whose length is thus compiled in.
    """

    def generate(context: Any, build: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        array, start, _, place, value = arguments
        address = build.gep(context.make_array(q)(context, build, array).data, [start])
        addresses = [build.gep(address, [INTEGER(CHUNK * n)]) for n in range(len(chunks))]
        # Loading the row just after storing one of its numbers would stall the processor.
        row = _replaced([Vector.load(build, one, CHUNK) for one in addresses], place, value)
        build.store(value, build.gep(address, [place]))
        most = _largest(row)
        best = _first_place(row, most)
        second = _largest(_replaced(row, best, FLOAT(float("-inf"))))
        numbers = [build.extract_element(one.value, INTEGER(0)) for one in (most, second)]
        return context.make_tuple(build, signature.return_type, [best, *numbers])

    result = types.Tuple([types.uint64, types.float64, types.float64])
    return result(q, types.uint64, chunks, types.uint64, types.float64), generate


put_and_search: Any = intrinsic(_put_and_search)  # Compiled code leaves out the first argument.

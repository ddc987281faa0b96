"""Vectors for the trainer's hot loop: a number for each of several runs, in one register.

numba has no vector type, so the loop is built from LLVM's instructions. A `Vector` lets that be
written as arithmetic: ``a + b`` adds no numbers, but appends an addition to the code being built.
LLVM's vectors are portable, and each operation is rounded by itself, so every processor gives the
same bits.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config
from numba.core.cgutils import get_or_insert_function
from numba.core.codegen import get_host_cpu_features

_ASKED_FOR = getattr(config, "CPU_FEATURES", None)  # By NUMBA_CPU_FEATURES or NUMBA_CPU_NAME.
_FEATURES = get_host_cpu_features() if _ASKED_FOR is None else _ASKED_FOR

WIDTH = 8 if "+avx512dq" in _FEATURES else 4
"""The numbers in a vector, on the processor that numba compiles for."""

FLOAT, INTEGER = ir.DoubleType(), ir.IntType(64)


_CACHE_LINE = 64


def aligned(length: int, kind: type) -> np.ndarray:
    """Zeros that start a cache line, so that no vector straddles two."""
    size = length * np.dtype(kind).itemsize
    room = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -room.ctypes.data % _CACHE_LINE
    return room[start : start + size].view(kind)


@dataclass(frozen=True)
class Vector:
    """Floats, 64-bit integers or truth values in the code that `build` is building."""

    build: ir.IRBuilder
    value: ir.Value

    @classmethod
    def load(cls, build: ir.IRBuilder, address: ir.Value, length: int = WIDTH) -> "Vector":
        """The `length` numbers that start at an address."""
        kind = ir.VectorType(address.type.pointee, length)
        return cls(build, build.load(build.bitcast(address, kind.as_pointer()), align=8))

    @classmethod
    def repeat(cls, build: ir.IRBuilder, number: ir.Value, length: int = WIDTH) -> "Vector":
        """One number in every place."""
        empty = ir.VectorType(number.type, length)(None)
        return cls(build, build.insert_element(empty, number, INTEGER(0))).pick([0] * length)

    @classmethod
    def from_bits(cls, build: ir.IRBuilder, number: ir.Value, lowest: int) -> "Vector":
        """WIDTH bits of an integer as truth values, from bit number `lowest` up."""
        bits = [1 << (lowest + place) for place in range(WIDTH)]
        wanted = cls(build, ir.VectorType(INTEGER, WIDTH)(bits))
        return (cls.repeat(build, number) & wanted).equals(wanted)

    def to_bits(self, lowest: int) -> ir.Value:
        """Truth values as bits of an integer, from bit number `lowest` up."""
        bits = self.build.zext(self.build.bitcast(self.value, ir.IntType(WIDTH)), INTEGER)
        return self.build.shl(bits, INTEGER(lowest))

    def store(self, address: ir.Value) -> None:
        self.build.store(self.value, self.build.bitcast(address, self.value.type.as_pointer()), 8)

    def pick(self, places: Sequence[int], more: "Vector | None" = None) -> "Vector":
        """The numbers in these places. Places count on into `more`."""
        order = ir.VectorType(ir.IntType(32), len(places))(list(places))
        picked = self.build.shuffle_vector(self.value, (more or self).value, order)
        return Vector(self.build, picked)

    def fenced(self) -> "Vector":
        """The same floats. LLVM won't merge the steps before and after, which here costs time."""
        kind = self.value.type
        name = f"llvm.arithmetic.fence.v{kind.count}f64"
        fence = get_or_insert_function(self.build.module, ir.FunctionType(kind, [kind]), name)
        return Vector(self.build, self.build.call(fence, [self.value]))

    def choose(self, if_true: "Vector", if_false: "Vector") -> "Vector":
        """For each of these truth values, the number of the first or of the second vector."""
        return Vector(self.build, self.build.select(self.value, if_true.value, if_false.value))

    def equals(self, other: "Vector") -> "Vector":
        return Vector(self.build, self.build.icmp_unsigned("==", self.value, other.value))

    def __gt__(self, other: "Vector") -> "Vector":
        compare = self.build.fcmp_ordered if self._is_float else self.build.icmp_signed
        return Vector(self.build, compare(">", self.value, other.value))

    def __add__(self, other: "Vector | int") -> "Vector":
        return self._apply(self.build.fadd if self._is_float else self.build.add, other)

    def __mul__(self, other: "Vector | int") -> "Vector":
        return self._apply(self.build.fmul if self._is_float else self.build.mul, other)

    def __and__(self, other: "Vector | int") -> "Vector":
        return self._apply(self.build.and_, other)

    def __or__(self, other: "Vector | int") -> "Vector":
        return self._apply(self.build.or_, other)

    def __xor__(self, other: "Vector") -> "Vector":
        return self._apply(self.build.xor, other)

    def __rshift__(self, places: int) -> "Vector":
        return self._apply(self.build.lshr, places)

    @property
    def _is_float(self) -> bool:
        return bool(self.value.type.element == FLOAT)

    def _apply(self, instruction: Any, other: "Vector | int") -> "Vector":
        value = other.value if isinstance(other, Vector) else self.value.type([other] * WIDTH)
        return Vector(self.build, instruction(self.value, value))


def load_columns(build: ir.IRBuilder, addresses: Sequence[ir.Value]) -> list[Vector]:
    """Load a row of four numbers from each of WIDTH addresses, and give the four columns.

    The rows are turned into columns in two steps, each of which is one instruction a vector.
    """
    rows = [Vector.load(build, address, 4) for address in addresses]
    if WIDTH == 8:
        rows = [rows[first].pick(range(8), rows[first + 2]) for first in (0, 1, 4, 5)]
    even_low, odd_low = _swap_singles(rows[0], rows[1])
    even_high, odd_high = _swap_singles(rows[2], rows[3])
    front = [place for place in range(2 * WIDTH) if place % 4 < 2]
    back = [place + 2 for place in front]
    return [
        even_low.pick(front, even_high),
        odd_low.pick(front, odd_high),
        even_low.pick(back, even_high),
        odd_low.pick(back, odd_high),
    ]


def store_columns(columns: Sequence[Vector], addresses: Sequence[ir.Value]) -> None:
    """Store four columns as a row at each address: the reverse of `load_columns`."""
    rows: list[Vector] = []
    for half in (0, WIDTH // 2):
        pairs = range(half, half + WIDTH // 2, 2)
        places = [first + offset for first in pairs for offset in (0, 1, WIDTH, WIDTH + 1)]
        even, odd = columns[0].pick(places, columns[2]), columns[1].pick(places, columns[3])
        both = [one.fenced() for one in _swap_singles(even.fenced(), odd.fenced())]
        for start in range(0, WIDTH, 4):
            rows += [one.pick(range(start, start + 4)) for one in both]
    for row, address in zip(rows, addresses, strict=True):
        row.store(address)


def _swap_singles(first: Vector, second: Vector) -> tuple[Vector, Vector]:
    """The numbers in even places of both vectors, taking turns, and those in odd places."""
    even = [place + offset for place in range(0, WIDTH, 2) for offset in (0, WIDTH)]
    return first.pick(even, second), first.pick([place + 1 for place in even], second)

"""The orders in which matching groups meet a list of parts or opponents."""


def orders(count: int, kind: str) -> list[list[int]]:
    """The orders of `count` items, as indices. Matching groups get them in turn.

    `counterbalanced` rotates the list, so that each item comes equally often in each place.
    `balanced` is a Williams square, in which each also comes equally often directly after each
    other one. For an odd count that takes twice as many orders.

    Example:
        >>> orders(4, "balanced")
        [[0, 1, 2, 3], [1, 3, 0, 2], [3, 2, 1, 0], [2, 0, 3, 1]]
    """
    listed = list(range(count))
    if kind == "counterbalanced":
        return [listed[turn:] + listed[:turn] for turn in listed]
    if kind != "balanced" or count < 2:
        return [listed[::-1] if kind == "reversed" else listed]
    # Williams's first row is 0, 1, n - 1, 2, n - 2, ..., and each other row adds a constant to it.
    # The items are renamed so that the first order is the listed one.
    first = [(place + 1) // 2 if place % 2 else -(place // 2) % count for place in listed]
    square = [[first.index((item + shift) % count) for item in first] for shift in listed]
    return square + [row[::-1] for row in square] if count % 2 else square

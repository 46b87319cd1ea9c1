"""Running totals over a list of items from which items are removed."""

from __future__ import annotations


class RunningTotals:
    """The totals of gain and of size up to any item, kept in a Fenwick tree.

    Entry k of the tree covers the `k & -k` items that end with item k - 1.
    """

    def __init__(self) -> None:
        self._items: list[tuple[int, int]] = []
        self._gains, self._sizes = [0], [0]
        self._known: dict[int, tuple[int, int]] = {}

    def append(self, gain: int, size: int) -> None:
        self._items.append((gain, size))
        k, span = len(self._items), 1
        while not k & span:
            gain, size = gain + self._gains[k - span], size + self._sizes[k - span]
            span *= 2
        self._gains.append(gain)
        self._sizes.append(size)

    def remove(self, item: int) -> None:
        """Count the item as nothing from now on. The others keep their numbers."""
        (gain, size), k = self._items[item], item + 1
        while k <= len(self._items):
            self._gains[k] -= gain
            self._sizes[k] -= size
            k += k & -k
        self._known.clear()

    def before(self, item: int) -> tuple[int, int]:
        """The gain and the size of the items that precede this one."""
        if item not in self._known:
            gain, size, k = 0, 0, item
            while k:
                gain, size, k = gain + self._gains[k], size + self._sizes[k], k & (k - 1)
            self._known[item] = gain, size
        return self._known[item]

    def first_beyond(self, room: int) -> int:
        """The first item at which the total size passes `room`, or else the number of items."""
        sizes, item, step = self._sizes, 0, 1 << len(self._sizes).bit_length()
        while step := step >> 1:
            if item + step < len(sizes) and sizes[item + step] <= room:
                item += step
                room -= sizes[item]
        return item

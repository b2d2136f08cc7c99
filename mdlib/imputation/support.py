"""Which values a column can hold, as far as its observed ones show."""

import numpy as np

from mdlib.arrays import Floats, Ints

# The values stop at an edge, and have not just thinned out, if this many were to be expected one step past it.
ABRUPT = 3
# A column has fixed steps if at most this share of its values occur only once.
SINGLES = 0.05
# A value that this share of the rows hold, such as 0 cigarettes or 40 hours, is a heap.
HEAP = 0.1


class Support:
    """Values lie from `low` to `high`, which are `bounds` if given. They may be whole, or have fixed steps."""

    def __init__(
        self, seen: Floats, bounds: tuple[float, float] | None = None, has_steps: bool = False
    ) -> None:
        self.values, counts = np.unique(seen, return_counts=True)
        self.is_whole = not (self.values % 1).any()
        self.has_steps = has_steps or np.sum(counts == 1) <= SINGLES * len(seen)
        self.heaps = self.values[counts >= max(HEAP * len(seen), ABRUPT)]
        least, most = self.values[[0, -1]]
        self.low, self.high = 0 if least >= 0 else -np.inf, 0 if most <= 0 else np.inf
        if least >= 0 and most <= 1:
            self.high = 1
        elif least >= 0 and most <= 100 and np.quantile(seen, 0.95) > 50:
            self.high = 100
        is_rating = self.is_whole and least >= 1 and most <= 10
        if is_rating or _stops(counts):
            self.low = least
        if is_rating or _stops(counts[::-1]):
            self.high = most
        if bounds is not None:
            self.low, self.high = bounds

    def __str__(self) -> str:
        kind = "whole numbers" if self.is_whole else "numbers"
        ends = {"from": self.low, "up to": self.high}
        return " ".join([kind, *(f"{word} {end:g}" for word, end in ends.items() if np.isfinite(end))])

    def nearby(self, values: Floats, chances: Floats | float) -> Floats:
        """A possible value beside each of `values`. Uniform `chances` keep the mean; 0.5 gives the nearest."""
        least, most = self.values[[0, -1]]
        if self.has_steps:
            # Rounding the position among the steps seen picks one of the two neighbours.
            position = np.interp(values, self.values, np.arange(len(self.values)))
            stepped = self.values[np.floor(position + chances).astype(int).clip(max=len(self.values) - 1)]
            values = np.where((least <= values) & (values <= most), stepped, values)
        if self.is_whole:
            values = np.floor(values) + (values % 1 + chances >= 1)
        # A bound that was never seen may not be possible: a weight is above 0.
        return np.where(values <= self.low, least, np.where(values >= self.high, most, values))


def _stops(counts: Ints) -> bool:
    """`counts` run inwards from an edge. Carry their decline one step further out."""
    return len(counts) == 1 or counts[0] * min(1, counts[0] / counts[1]) >= ABRUPT

"""Drawing a case's inputs. They have few digits, since a student may have to follow them by hand."""

import numpy as np

Shape = int | tuple[int, ...] | None


class Dice:
    """For anything else, there is `rng`."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def whole(self, low: int, high: int, shape: Shape = None) -> np.ndarray | int:
        """From `low` to `high`, both included."""
        values = self.rng.integers(low, high, shape, endpoint=True)
        return int(values) if shape is None else values

    def real(self, low: float = -5, high: float = 9, shape: Shape = None) -> np.ndarray | float:
        """With two decimals, and no two alike while there are enough to go round."""
        grid = np.arange(round(100 * low), round(100 * high) + 1) / 100
        grid = grid[grid != 0]
        values = self.rng.choice(grid, shape, replace=bool(np.prod(shape or 1) > len(grid)))
        return float(values) if shape is None else values

    def rising(self, low: float, high: float, size: int) -> np.ndarray:
        return np.sort(self.real(low, high, size))

    def holed(self, shape: int | tuple[int, int], holes: int, low: float = -5, high: float = 9) -> np.ndarray:
        values = np.array(self.real(low, high, shape))
        values.flat[self.rng.choice(values.size, holes, replace=False)] = np.nan
        return values

    def shares(self, shape: int | tuple[int, ...]) -> np.ndarray:
        """Positive, and summing to 1."""
        size = int(np.prod(shape))
        return (self.rng.multinomial(1000 - 10 * size, self.rng.dirichlet([2] * size)) + 10).reshape(
            shape
        ) / 1000

    def covariance(self, d: int) -> np.ndarray:
        root = np.array(self.real(-1.5, 1.5, (d, d)))
        return np.round(root @ root.T + np.eye(d), 2)

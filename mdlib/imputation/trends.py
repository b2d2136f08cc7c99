"""How a column's mean follows its predictors: along a line, or a curve that keeps within its bounds."""

from typing import NamedTuple

import numpy as np

from mdlib.arrays import Floats
from mdlib.imputation.newton import EXPONENTIAL, LOGISTIC, SOFTPLUS, Curve, fit_curve
from mdlib.imputation.regression import fit_line
from mdlib.imputation.support import Support

# The shapes are compared on this many rows at most. Only the winner is fitted to them all.
TRIAL_ROWS = 2000
# Along a curve, a donor's distance from the bound is multiplied by this at most.
MOST_GROWTH = 5


class Trend(NamedTuple):
    """The mean is the score Xβ itself or, with a curve, `floor + reach * curve.mean(Xβ)`."""

    slopes: Floats
    curve: Curve | None = None
    floor: float = 0
    reach: float = 1

    def means(self, scores: Floats) -> Floats:
        return self.floor + self.reach * self.curve.mean(scores) if self.curve else scores

    def steepness(self, mean: float) -> float:
        """How fast the mean rises with the score, where it is `mean`."""
        if not self.curve:
            return 1
        return self.reach * float(self.curve.slope(np.array((mean - self.floor) / self.reach)))

    def refit(self, design: Floats, outcome: Floats, weights: Floats) -> "Trend":
        if not self.curve:
            return Trend(fit_line(design, outcome, weights))
        scaled = (outcome - self.floor) / self.reach
        return self._replace(slopes=fit_curve(design, scaled, weights, self.curve, self.slopes))

    def misfit(self, design: Floats, outcome: Floats, weights: Floats) -> float:
        """−2ℓ, up to a constant, if the scatter were normal. About a curve, it may also widen with the mean."""
        scores, total = design @ self.slopes, weights.sum()
        squares = weights * (outcome - self.means(scores)) ** 2 + 1e-300
        if not self.curve:
            return total * np.log(squares.sum())
        spread = self.curve.variance(self.curve.mean(scores)).clip(0.01)
        log_spread = weights @ np.log(spread)
        return min(total * np.log(np.sum(squares / spread**power)) + power * log_spread for power in range(3))

    def move(self, values: Floats, origin: Floats, target: Floats) -> Floats:
        """Carry `values` from rows with the score `origin` to rows with the score `target`.

        A value at its row's mean ends at the other row's mean. On a curve, a move towards a bound shrinks the
        distance to it in proportion, and so cannot cross it. A move away widens the scatter as a count's would.
        Widening it in proportion makes outliers, which flatten the column's slope wherever it is a predictor.
        """
        if not self.curve:
            return values + (target - origin)
        bound = self.curve.is_capped & (target > origin)
        mean, distance = self.curve.mean(origin) - bound, (values - self.floor) / self.reach - bound
        growth = ((self.curve.mean(target) - bound) / mean).clip(max=MOST_GROWTH)
        moved = mean * growth + (distance - mean) * np.minimum(growth, np.sqrt(growth))
        return values + self.reach * (moved - distance)


def fit_trend(
    design: Floats, outcome: Floats, weights: Floats, support: Support, rng: np.random.Generator
) -> Trend:
    """The best fitting of a line and the curves that suit the column's bounds."""
    flat, low = np.zeros(design.shape[1]), support.low
    if not np.isfinite(low) or not np.ptp(outcome):
        return Trend(flat).refit(design, outcome, weights)
    if np.isfinite(support.high):
        curves = [Trend(flat, LOGISTIC, low, support.high - low)]
    else:
        curves = [Trend(flat, curve, low, outcome.mean() - low) for curve in (SOFTPLUS, EXPONENTIAL)]
    is_long = len(outcome) > TRIAL_ROWS
    rows = rng.integers(len(outcome), size=TRIAL_ROWS) if is_long else slice(None)
    trial = np.asfortranarray(design[rows]), outcome[rows], weights[rows]
    trends = [shape.refit(*trial) for shape in [Trend(flat), *curves]]
    best = min(trends, key=lambda trend: round(trend.misfit(*trial), 6))
    return best.refit(design, outcome, weights) if is_long else best

"""One step of chained equations: learn a column's regression, and give back a way to draw its holes.

A proper draw first draws the regression. Except for "linear", whose posterior is known exactly, that is done by
fitting it to randomly weighted rows: the Bayesian bootstrap, which assumes nothing about the scatter.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from mdlib.arrays import Floats
from mdlib.imputation.groups import Groups, overlooked_sd, stand_ins
from mdlib.imputation.matching import choose_donors
from mdlib.imputation.methods import Choice
from mdlib.imputation.newton import LOGISTIC, fit_curve, fit_levels
from mdlib.imputation.regression import fit_line, least_squares
from mdlib.imputation.trends import fit_trend
from mdlib.models.families.discrete import pick

DONORS = 5
# With more coefficients than this to a row, residuals show the fit and not the scatter: it is taken as normal.
CROWDED = 0.25
# The sd of the noise that a logistic regression implies, in each level's score.
LEVEL_NOISE = np.pi / 6**0.5
# A predictor further out than this many sds would swamp the arithmetic. Its logarithm still says how far it is.
FARTHEST = 1000

Fill = Callable[[Floats], Floats]


def learn_draws(
    choice: Choice, design: Floats, outcome: Floats, groups: list[Groups], rng: np.random.Generator
) -> Fill:
    """A function from the design of incomplete rows to a random value for each."""
    n, p = design.shape
    mixing = stand_ins(groups, p, rng)
    if choice.method == "linear":
        return _normal_draws(choice, design, outcome, mixing, rng)
    # Of a predictor's indicators, one is spare, and those of unseen groups are unused.
    crowding = (p - sum(min(len(sizes), 1 + np.sum(sizes == 0)) for _, sizes in groups)) / n
    if choice.method == "moved" and CROWDED < crowding < 1:
        normal = _normal_draws(choice, design, outcome, mixing, rng)
        return lambda new: choice.support.nearby(normal(new), rng.random(len(new)))
    weights, doubt = _random_weights(n, len(choice.variable.levels), rng), overlooked_sd(groups, p)
    if choice.method == "logistic":
        slopes = _level_slopes(choice, design, outcome, weights)
        slopes = mixing @ slopes + LEVEL_NOISE * doubt[:, None] * rng.normal(size=slopes.shape)
        return lambda new: pick(softmax(slopes.T @ new.T, axis=0).T, rng)
    if choice.method == "pmm":
        slopes = fit_line(design, outcome, weights)
        drawn = mixing @ slopes + (outcome - design @ slopes).std() * doubt * rng.normal(size=p)
        return lambda new: outcome[choose_donors(design @ slopes, new @ drawn, weights, DONORS, rng)]

    trend = fit_trend(design, outcome, weights, choice.support, rng)
    fitted = design @ trend.slopes
    scatter = (outcome - trend.means(fitted)).std()
    drawn = mixing @ trend.slopes + scatter / trend.steepness(outcome.mean()) * doubt * rng.normal(size=p)

    def moved_donors(new: Floats) -> Floats:
        predicted = new @ drawn
        donors = choose_donors(fitted, predicted, weights, DONORS + int(n**0.5), rng)
        values = outcome[donors]
        moved = trend.move(values, fitted[donors], predicted)
        # The trend was fitted to the donors, so they lie a little closer to it than new rows would.
        moves = moved - values + crowding * (moved - trend.means(predicted)).clip(-3 * scatter, 3 * scatter)
        # Many small moves would dissolve a heap. A few larger ones, with the same mean, leave it standing.
        jump = np.maximum(np.abs(moves), scatter * np.isin(values, choice.support.heaps))
        moves = np.sign(moves) * jump * (jump * rng.random(len(new)) < np.abs(moves))
        return choice.support.nearby(values + moves, rng.random(len(new)))

    return moved_donors


def _normal_draws(
    choice: Choice, design: Floats, outcome: Floats, mixing: Floats, rng: np.random.Generator
) -> Fill:
    """Draw σ and β from their posterior, with a prior that is flat in β and ln σ."""
    line = least_squares(design, outcome[:, None], [choice.variable.name])
    sd = abs(line.noise_root.item()) * np.sqrt(line.df / rng.chisquare(line.df))
    drawn = mixing @ (line.coefficients[:, 0] + sd * line.root @ rng.normal(size=len(mixing)))
    return lambda new: rng.normal(new @ drawn, sd)


def learn_guesses(choice: Choice, design: Floats, outcome: Floats, groups: list[Groups]) -> Fill:
    """As `learn_draws`, with no chance in it: the likeliest level, or the possible value nearest the mean."""
    weights, mixing = np.ones(len(design)), stand_ins(groups, design.shape[1], None)
    if choice.method == "logistic":
        slopes = mixing @ _level_slopes(choice, design, outcome, weights)
        return lambda new: (new @ slopes).argmax(axis=1)
    if choice.method == "linear":
        slopes = mixing @ fit_line(design, outcome, weights)
        return lambda new: new @ slopes
    trend = fit_trend(design, outcome, weights, choice.support, np.random.default_rng(0))
    return lambda new: choice.support.nearby(trend.means(new @ (mixing @ trend.slopes)), 0.5)


def _random_weights(n: int, n_levels: int, rng: np.random.Generator) -> Floats:
    """Exponential weights, stretched where rows are few. Unstretched, intervals from 100 rows cover about 91%."""
    weights = rng.exponential(size=n)
    weights *= 1 + (2 / n**0.5 + 3 * n_levels / n) * weights
    return weights / weights.mean()


def _level_slopes(choice: Choice, design: Floats, outcome: Floats, weights: Floats) -> Floats:
    flat, n_levels = np.zeros(design.shape[1]), len(choice.variable.levels)
    if n_levels == 1:
        return flat[:, None]
    design = design.clip(-FARTHEST, FARTHEST)
    if n_levels == 2:
        return np.column_stack([flat, fit_curve(design, outcome, weights, LOGISTIC, flat)])
    return fit_levels(design, weights * (np.arange(n_levels)[:, None] == outcome)).T

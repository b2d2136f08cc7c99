"""Checks for 04_likelihood."""

import numpy as np
from numpy import nan

from mdcourse.checking import Case, Checks, Exercise, Mistake, close

_CUBE = np.arange(1, 19).reshape(2, 3, 3) / 171

row_probability = Exercise(
    "row_probability",
    Case(probs=[[0.1, 0.2], [0.3, 0.4]], row=(None, 1), expect=0.6),
    Case(probs=_CUBE, row=(0, None, 2), expect=0.10526316),
    Case(probs=_CUBE, row=(None, 0, None), expect=0.22807018),
    Case(probs=_CUBE, row=(1, 2, 1), expect=0.099415205),
    mistakes=[
        Mistake(
            "You averaged over the rows that it could be. They are alternatives, so their probabilities add.",
            gives=lambda right, probs, row: (
                right / np.prod([size for size, level in zip(probs.shape, row) if level is None])
            ),
        ),
        Mistake(
            "You took only the most probable way to complete the row. Add up all the ways.",
            when=lambda got, right, probs: got < right and np.isclose(probs, got).any(),
        ),
        Mistake(
            "You treated the level 0 as a hole. Test with `is None`, since 0 also counts as false.",
            when=lambda got, right, row: 0 in row and got > right,
        ),
    ],
)

counts_loglik = Exercise(
    "counts_loglik",
    Case(probs=[[0.1, 0.2], [0.3, 0.4]], complete=[[1, 0], [0, 2]], class_only=[0, 3], expect=-5.2051914),
    Case(
        probs=[[0.05, 0.2], [0.1, 0.15], [0.1, 0.4]],
        complete=[[15, 269], [33, 228], [106, 395]],
        class_only=[39, 16, 208],
        expect=-1812.8331,
    ),
    mistakes=[
        Mistake(
            "You still add the logarithms of a class's cells. Add the probabilities first, and take the "
            "logarithm of the total.",
            gives=lambda probs, complete, class_only: np.sum(
                (complete + class_only[:, None]) * np.log(probs)
            ),
        ),
        Mistake(
            "The incomplete rows add nothing to your result, which is deletion. Their class was observed, "
            "and has a probability.",
            gives=lambda probs, complete: np.sum(complete * np.log(probs)),
        ),
        Mistake(
            "You averaged a class's cells. The age groups are alternatives, so their probabilities add.",
            gives=lambda right, probs, class_only: right - class_only.sum() * np.log(probs.shape[1]),
        ),
    ],
)

table_mle = Exercise(
    "table_mle",
    Case(complete=[[1, 3], [2, 2]], class_only=[0, 2], expect=[[0.1, 0.3], [0.3, 0.3]]),
    Case(
        complete=[[15, 269], [33, 228], [106, 395]],
        class_only=[39, 16, 208],
        expect=[[0.013032742, 0.2337205], [0.02675553, 0.18485639], [0.11459739, 0.42703745]],
    ),
    mistakes=[
        Mistake(
            "That is the table of the complete rows. Estimate the classes' shares from all the rows.",
            gives=lambda complete: complete / complete.sum(),
        ),
        Mistake(
            "Each of your rows sums to 1, so that is the table within each class. Multiply by the "
            "class's share.",
            gives=lambda right: right / right.sum(axis=1, keepdims=True),
        ),
        Mistake(
            "Your table does not sum to 1. Does the total n include the incomplete rows?",
            when=lambda got, right: np.shape(got) == right.shape and abs(np.sum(got) - 1) > 1e-6,
        ),
    ],
)

ml_mean = Exercise(
    "ml_mean",
    Case(x=[0.0, 1.0, 2.0, 5.0], y=[1.0, 5.0, 3.0, nan], expect=4),
    Case(x=[3.0, -1.0, 0.0, 2.0, 8.0, 1.0], y=[nan, 4.0, 3.5, 0.0, nan, 3.0], expect=0.54166667),
    mistakes=[
        Mistake(
            "That is the mean of the observed y, with no correction. Is your x̄ taken over all the rows?",
            gives=lambda y: np.nanmean(y),
        ),
        Mistake(
            "Your correction goes the wrong way. It is the mean of x over all rows, minus that over the "
            "complete rows.",
            gives=lambda right, y: 2 * np.nanmean(y) - right,
        ),
        Mistake(
            "You moved all the way to the incomplete rows' mean of x. The target is the mean over all the "
            "rows.",
            gives=lambda right, y: np.nanmean(y) + (right - np.nanmean(y)) / np.isnan(y).mean(),
        ),
    ],
)

best_guesses = Exercise(
    "best_guesses",
    Case(probs=[[[0.2, 0.1], [0.1, 0.1]], [[0.1, 0.1], [0.0, 0.3]]], first=1, expect=(0.6, 0.8)),
    Case(probs=_CUBE[:, :, :2] / _CUBE[:, :, :2].sum(), first=0, expect=(1.4444444, 0.55555556)),
    returns=("second", "third"),
    mistakes=[
        Mistake(
            "You used joint probabilities. Divide by the probability of what was observed, so that they sum "
            "to 1.",
            gives=lambda right, probs, first: tuple(np.multiply(right, probs[first].sum())),
        ),
        Mistake(
            "Those are the most probable levels. The expectation is the weighted average, and need not be a "
            "level.",
            gives=lambda probs, first: (probs[first].sum(axis=1).argmax(), probs[first].sum(axis=0).argmax()),
        ),
        Mistake(
            "You ignored the observed variable: those are the expectations over the whole table. Start from "
            "its slice.",
            when=lambda got, probs: close(got[0], np.average(np.indices(probs.shape)[1], weights=probs)),
        ),
    ],
)

two_errors = Exercise(
    "two_errors",
    Case(scores=[-3.0, 0.0, 3.0], second_derivatives=[-1.0, -1.0, -2.0], expect=(0.5, 1.0606602)),
    Case(
        scores=[0.5, -1.5, 0.2, 0.8],
        second_derivatives=[-2.0, 0.5, -4.0, -3.0],
        expect=(0.34299717, 0.20979476),
    ),
    returns=("trusting", "sandwich"),
    mistakes=[
        Mistake(
            "You took the root of a negative number. The information is minus the sum of the second "
            "derivatives.",
            when=lambda got: np.isnan(got[0]),
        ),
        Mistake("Those are variances. Take their square roots.", gives=lambda right: tuple(np.square(right))),
        Mistake(
            "Your sandwich has only one slice of bread. Its variance is divided by the information twice, "
            "so its standard error is divided by it once, with no root.",
            gives=lambda right: (right[0], right[1] / right[0]),
        ),
        Mistake(
            "Your information is the average over the rows. Equation (5) has the sum, which is why errors "
            "shrink as n grows.",
            when=lambda got, right, scores: close(got[0], right[0] * len(scores) ** 0.5),
        ),
    ],
)

check = Checks(row_probability, counts_loglik, table_mle, ml_mean, best_guesses, two_errors)

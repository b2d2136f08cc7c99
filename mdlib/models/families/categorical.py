"""Categorical columns, with exact, set-valued and missing cells."""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from mdlib.arrays import Floats, Ints
from mdlib.data.cells import require_observed
from mdlib.data.levels import encode, levels_of, require_repeats
from mdlib.models.families.discrete import Coded, DiscreteCells, pick
from mdlib.models.simplex import FOOTHOLD, TINY, from_logits, to_logits


class Categorical:
    """`params.probs` is (K, levels), with the levels of all the columns end to end."""

    def __init__(self, columns: list[pd.Series], counts: Ints) -> None:
        for column in columns:
            require_observed(column[counts > 0])
            require_repeats(column, counts)
        self.levels = [levels_of(column) for column in columns]
        names = [f"{column.name}: {level}" for column, own in zip(columns, self.levels) for level in own]
        self.labels = {"probs": names}
        self.rough = {"probs": np.concatenate([np.full(len(own), 1 / len(own)) for own in self.levels])}
        self.n_params = len(names) - len(columns)
        self._bind(columns)
        self._may_occur = self._cells.counts(np.zeros((1, len(names))), counts[None].astype(float)) > 0

    def _bind(self, columns: list[pd.Series]) -> None:
        coded = []
        for column, own in zip(columns, self.levels):
            codes, possible = encode(column, own)
            # A set of all the levels says no more than a missing cell does.
            says_nothing = (possible.sum(axis=1) == len(own))[codes] & (len(own) > 1)
            cells = [np.flatnonzero(row) for row in possible[:-1]]
            coded.append(Coded(np.where(says_nothing, -1, codes), cells, len(own)))
        self._cells = DiscreteCells(coded)
        self.observed = self._cells.observed

    def for_rows(self, columns: list[pd.Series]) -> "Categorical":
        other = copy(self)
        other._bind(columns)
        return other

    def log_densities(self, params: Any) -> Floats:
        return self._cells.log_densities(_log_probs(params))

    def statistics(self, params: Any, members: Floats, rng: np.random.Generator | None = None) -> Floats:
        counts = self._cells.counts(_log_probs(params), members, rng)
        return counts if rng is None else np.maximum(counts, FOOTHOLD * self._may_occur)

    def maximise(self, counts: Floats) -> dict[str, Floats]:
        parts = self._cells.split(np.maximum(counts, TINY))
        return {"probs": np.hstack([part / part.sum(axis=1, keepdims=True) for part in parts])}

    def _chances(self, params: Any, posteriors: Floats) -> list[Floats]:
        """For each column, (n, levels): the probability of each level. Rows with an exact cell are unused."""
        columns = []
        for j, probs in enumerate(self._cells.split(params.probs)):
            chances = posteriors.T @ probs
            for rows, cell, shares in self._cells.uncertain(j, _log_probs(params)):
                chances[rows] = 0
                chances[np.ix_(rows, cell)] = posteriors.T[rows] @ shares
            columns.append(chances)
        return columns

    def means(self, params: Any, posteriors: Floats) -> list[Any]:
        chances = self._chances(params, posteriors)
        return [pd.Index(own)[part.argmax(axis=1)] for own, part in zip(self.levels, chances)]

    def draws(self, params: Any, labels: Ints, rng: np.random.Generator) -> list[Any]:
        chances = self._chances(params, np.eye(len(params.weights))[:, labels])
        return [pd.Index(own)[pick(part, rng)] for own, part in zip(self.levels, chances)]

    def to_vector(self, params: Any) -> Floats:
        return np.hstack([to_logits(part) for part in self._cells.split(params.probs)])

    def from_vector(self, vector: Floats) -> dict[str, Floats]:
        parts = np.split(vector, np.cumsum([len(own) - 1 for own in self.levels])[:-1], axis=1)
        return {"probs": np.hstack([from_logits(part) for part in parts])}


def _log_probs(params: Any) -> Floats:
    return np.log(np.maximum(params.probs, TINY))

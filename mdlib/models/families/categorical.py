"""Categorical columns, with exact, set-valued and missing cells."""

from typing import Any

import numpy as np
import pandas as pd

from mdlib.arrays import Floats, Ints
from mdlib.data.cells import require_observed
from mdlib.data.levels import levels_of, require_repeats
from mdlib.models.families.finite import Finite
from mdlib.models.simplex import FOOTHOLD, TINY, from_logits, to_logits


class Categorical(Finite):
    """`params.probs` is (K, levels), with the levels of all the columns end to end."""

    def __init__(self, columns: list[pd.Series], counts: Ints) -> None:
        for column in columns:
            require_observed(column[counts > 0])
            require_repeats(column, counts)
        self.levels = [levels_of(column) for column in columns]
        names = [f"{column.name}: {level}" for column, own in zip(columns, self.levels) for level in own]
        self.labels = {"probs": names}
        self.rough = {"probs": np.concatenate([np.full(len(own), 1 / len(own)) for own in self.levels])}
        self._bind(columns)
        self._may_occur = self._cells.counts(np.zeros((1, len(names))), counts[None].astype(float)) > 0

    def n_params(self, n_clusters: int) -> int:
        return n_clusters * sum(len(own) - 1 for own in self.levels)

    def log_probs(self, params: Any) -> Floats:
        return np.log(np.maximum(params.probs, TINY))

    def statistics(self, params: Any, members: Floats, rng: np.random.Generator | None = None) -> Floats:
        counts = self._cells.counts(self.log_probs(params), members, rng)
        return counts if rng is None else np.maximum(counts, FOOTHOLD * self._may_occur)

    def maximise(self, counts: Floats) -> dict[str, Floats]:
        counts = np.maximum(counts, TINY)
        return {"probs": counts / self._cells.column_totals(counts)}

    def draw_params(self, counts: Floats, rng: np.random.Generator) -> dict[str, Floats]:
        """The prior is a Dirichlet that is worth one individual."""
        parts = self._cells.split(np.floor(counts))  # less SEM's footholds
        return self.maximise(rng.gamma(np.hstack([part + 1 / part.shape[1] for part in parts])))

    def to_vector(self, params: Any) -> Floats:
        return np.hstack([to_logits(part) for part in self._cells.split(params.probs)])

    def from_vector(self, vector: Floats) -> dict[str, Floats]:
        parts = np.split(vector, np.cumsum([len(own) - 1 for own in self.levels])[:-1], axis=1)
        return {"probs": np.hstack([from_logits(part) for part in parts])}

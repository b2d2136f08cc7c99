"""Proper multiple imputation: several complete tables, which differ as much as our ignorance warrants."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from mdlib.algorithms.em import em
from mdlib.algorithms.gibbs import iterate
from mdlib.arrays import Floats, Seed
from mdlib.data.cells import same_kind
from mdlib.errors import require_count
from mdlib.models.multivariate_normal import MultivariateNormal
from mdlib.progress import progress


@dataclass(frozen=True, repr=False, eq=False)
class Imputations(Sequence):
    """A sequence of completed tables. `summary` says what was done to each column, and why.

    From `impute_chained`, `trace[name]` is a (table, sweep) array: the mean of that column's imputed cells.
    """

    tables: list[Any]
    mask: pd.DataFrame
    trace: dict[Any, Floats]
    summary: pd.DataFrame

    def __getitem__(self, index: Any) -> Any:
        return self.tables[index]

    def __len__(self) -> int:
        return len(self.tables)

    def __repr__(self) -> str:
        sweeps = max((own.shape[1] for own in self.trace.values()), default=1)
        lines = [
            f"{len(self)} imputations of {len(self.mask)} rows" + f", after {sweeps} sweeps" * (sweeps > 1)
        ]
        for name, row in self.summary.query("method != ''").iterrows():
            done = "left untouched" if row["method"] == "keep" else f"filled by {row['method']!r}"
            mixing = f", R-hat {row['R-hat']:.2f}" if pd.notna(row.get("R-hat")) else ""
            source = f" from {row['predictors']}" if row["predictors"] else ""
            lines.append(f"{name} ({row['why']}): {row['missing']} missing, {done}{source}{mixing}")
        return "\n  ".join(lines)


def impute_normal(x: Any, n_imputations: int = 20, rng: Seed = None) -> Imputations:
    """Impute under a multivariate normal: each table has its own (μ, Σ), drawn from the posterior by Gibbs."""
    n_imputations = require_count("n_imputations", n_imputations)
    model, generator = MultivariateNormal(x), np.random.default_rng(rng)
    fit = em(model, tol=1e-4)
    # The sampler forgets at the rate at which EM converges, so draws this far apart are nearly independent.
    spacing = max(fit.n_iter, 5)
    draws = islice(iterate(model, fit.params, generator), spacing, None, spacing)
    tables = [model.fill(next(draws), generator) for _ in progress(range(n_imputations), "Imputation")]
    mask = model.frame.isna()
    methods = np.where(mask.any(), "normal", "")
    summary = pd.DataFrame(
        {"missing": mask.sum(), "method": methods, "why": "numbers", "predictors": "all others"}
    )
    return Imputations([same_kind(x, table) for table in tables], mask, {}, summary)

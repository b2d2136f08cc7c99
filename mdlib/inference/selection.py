"""Choosing among fitted models. Both criteria are on the scale of a log-likelihood: larger is better."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mdlib.errors import DataError
from mdlib.results import Estimate


def icl(fit: Estimate) -> float:
    """BIC + Σ_i ln max_k t_ik, for the posteriors t: BIC, with a charge for clusters that overlap."""
    if not hasattr(fit.model, "posteriors"):
        raise TypeError(f"ICL needs a model with clusters, and {type(fit.model).__name__} has no posteriors.")
    certainty = np.log(fit.model.posteriors(fit.params).max(axis=1))
    return fit.bic + float(np.sum(getattr(fit.model, "counts", 1) * certainty))


def compare(fits: Mapping[Any, Estimate]) -> pd.DataFrame:
    """A row for each named fit: ℓ, ν, BIC, and ICL if every model has clusters."""
    bics = [fit.bic for fit in fits.values()]
    if len(sizes := {fit.model.n_obs for fit in fits.values()}) != 1:
        raise DataError(f"Only fits to the same data can be compared, and these have {sorted(sizes)} rows.")
    rows = [{"loglik": fit.loglik, "n_params": fit.model.n_params} for fit in fits.values()]
    table = pd.DataFrame(rows, index=list(fits)).assign(bic=bics)
    if all(hasattr(fit.model, "posteriors") for fit in fits.values()):
        table["icl"] = [icl(fit) for fit in fits.values()]
    return table

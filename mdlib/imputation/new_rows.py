"""Chained equations for rows that were not there when the table was imputed."""

import numpy as np
import pandas as pd

from mdlib.arrays import Floats
from mdlib.imputation.design import Variable
from mdlib.imputation.draws import learn_draws, learn_guesses
from mdlib.imputation.plan import Plan
from mdlib.imputation.steps import make_steps

N_SWEEPS = 10


def fill_new_rows(
    plan: Plan, completed: Floats, new: pd.DataFrame, rng: np.random.Generator | None
) -> pd.DataFrame:
    """Fill `new` with best guesses or, given `rng`, with draws. All is learnt from the plan's `completed` values."""
    values = np.array(
        [_encode(variable, new.iloc[:, j]) for variable, j in zip(plan.variables, plan.positions)]
    )
    steps, fills, known = list(make_steps(plan, np.isnan(values))), [], plan.terms(completed)
    for step in steps:
        lesson = plan.choices[step.column], step.design(known, step.learn), completed[step.column, step.learn]
        fills.append(
            learn_guesses(*lesson, step.groups) if rng is None else learn_draws(*lesson, step.groups, rng)
        )
    values = np.where(np.isnan(values), np.quantile(completed, 0.5, axis=1, method="lower")[:, None], values)
    terms = plan.terms(values)
    for step, fill in list(zip(steps, fills)) * N_SWEEPS:
        step.store(fill(step.design(terms, step.fill)), plan, values, terms)
    return plan.filled(new, values)


def _encode(variable: Variable, column: pd.Series) -> Floats:
    """A level that training never met predicts as a hole would. It stays in the result."""
    return variable.encode(column.where(column.isin(variable.levels)) if variable.levels else column)

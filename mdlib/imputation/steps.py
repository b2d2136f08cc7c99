"""The steps of one sweep of chained equations.

Twins are columns that nearly determine each other, or that are mostly missing together. Drawn each from the
other, they would only hand their starting values back and forth. So twins are drawn in turn, each without the
later ones that its row lacks, and those are then drawn to agree with it: a blocked Gibbs sampler.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from mdlib.arrays import Floats, Ints, Mask
from mdlib.data.patterns import group_rows
from mdlib.imputation.groups import Groups, describe_unseen, find_groups
from mdlib.imputation.plan import Plan

# Twins' commonest patterns of holes get regressions of their own. Other rows are drawn a cell at a time.
MOST_PATTERNS = 30
# Two columns are mostly missing together if this share of the rows that lack either lack both.
TOGETHER = 0.6
# As a predictor, an imputed value counts as no further outside the observed range than this share of it.
LEEWAY = 0.25


class Step(NamedTuple):
    """Regress `column` on `predictors` in the rows `learn`, and redraw it in the rows `fill`."""

    column: int
    predictors: list[int]
    without: list[int]  # the twins that those rows lack
    learn: Ints
    learn_first: Ints  # in the first sweep
    fill: Ints
    terms: Ints
    groups: list[Groups]

    def design(self, terms: Floats, rows: Ints) -> Floats:
        design = np.empty((len(self.terms), len(rows)))
        for term, own in zip(self.terms, design):
            terms[term].take(rows, out=own, mode="clip")  # the only mode that makes no second copy
        return design.T

    def store(self, drawn: Floats, plan: Plan, values: Floats, terms: Floats) -> None:
        values[self.column, self.fill] = drawn
        # The regressions need not agree with each other, so a row with many holes could drift without limit.
        least, most = plan.choices[self.column].support.values[[0, -1]]
        held = drawn.clip(least - LEEWAY * (most - least), most + LEEWAY * (most - least))
        terms[plan.spans[self.column][:, None], self.fill] = plan.variables[self.column].as_terms(held).T


def make_steps(plan: Plan, new_holes: Mask | None = None) -> Iterator[Step]:
    """The steps that fill the plan's own holes, or else the (d, n) holes of new rows."""
    if new_holes is None:
        missing, most_patterns, columns = plan.missing, MOST_PATTERNS, plan.missing.any(axis=1)
    else:
        # How a new row is treated must not depend on which rows come with it.
        missing, most_patterns, columns = new_holes, new_holes.shape[1], np.ones(len(new_holes), dtype=bool)
    order = np.argsort(plan.missing.sum(axis=1), kind="stable")
    order = order[columns[order]]
    for block in _twins(plan, order) if missing.sum(axis=0).max() > 1 else order[:, None]:
        patterns = group_rows(missing[block].T)
        by_size = sorted(zip(patterns.masks, patterns.rows()), key=lambda pair: -len(pair[1]))
        for i, j in enumerate(block):
            rows_without: dict[tuple[int, ...], list[Ints]] = {}
            for rank, (holes, rows) in enumerate(by_size):
                if holes[i]:
                    later = block[i + 1 :][holes[i + 1 :]] if rank < most_patterns else []
                    rows_without.setdefault(tuple(later), []).append(rows)
            for without, parts in rows_without.items():
                yield _step(plan, j, block, list(without), np.sort(np.concatenate(parts)))


def _twins(plan: Plan, order: Ints) -> list[Ints]:
    """The columns of `order`, in blocks of twins."""
    holes = plan.missing.astype(np.float32)
    both = holes @ holes.T
    tied = both > TOGETHER * (both.diagonal() + both.diagonal()[:, None] - both)
    for j in order:
        tied[j, plan.links.closest(j, plan.predictors(j))] = True
    labels = connected_components(tied[np.ix_(order, order)])[1]
    return [order[labels == label] for label in dict.fromkeys(labels)]


def _step(plan: Plan, j: int, block: Ints, without: list[int], fill: Ints) -> Step:
    used = plan.predictors(j, without)
    terms = np.concatenate([[0], *(plan.spans[k] for k in used)])
    groups = [
        find_groups(plan.variables[j], plan.variables[k], np.searchsorted(terms, plan.spans[k]))
        for k in used
        if len(plan.variables[k].levels) > 1
    ]
    # A cell that was drawn from an observed twin is learnt from too, since that twin may be why it is missing.
    learn = np.flatnonzero(~plan.missing[[j, *without]].all(axis=0))
    # At first a twin's holes hold random values, which would blur a close tie for many sweeps.
    real = learn[~plan.missing[[k for k in block if k in used]].any(axis=0)[learn]]
    return Step(j, used, without, learn, real if len(real) > 5 * len(terms) else learn, fill, terms, groups)


def summarise(plan: Plan, steps: list[Step]) -> pd.DataFrame:
    """For each column: its holes, its method, the reason, and its predictors."""
    rows = {position: ("keep", why, "") for position, why in plan.kept.items()}
    for j, position in enumerate(plan.positions):
        own = [step for step in steps if step.column == j]
        rows[position] = _describe(plan, j, own) if own else ("", "complete", "")
    table = pd.DataFrame([rows[j] for j in sorted(rows)], plan.frame.columns, ["method", "why", "predictors"])
    table.insert(0, "missing", plan.frame.isna().sum().to_numpy())
    return table


def _describe(plan: Plan, j: int, steps: list[Step]) -> tuple[str, str, str]:
    def names(columns: list[int]) -> str:
        return ", ".join(str(plan.variables[k].name) for k in columns)

    used = sorted({k for step in steps for k in step.predictors})
    later = sorted({k for step in steps for k in step.without})
    notes = [plan.choices[j].why]
    if later:
        notes.append(f"drawn jointly with {names(later)}")
    if j not in plan.named and (unused := sorted({*range(len(plan.variables))} - {j, *plan.predictors(j)})):
        notes.append(
            f"too few rows to use {names(unused) if len(unused) <= 5 else f'{len(unused)} of the columns'}"
        )
    if apart := [k for k, holes in enumerate(plan.missing) if (holes | plan.missing[j]).all()]:
        notes.append(f"never seen with {names(apart)}, so the data do not say how they are related")
    notes += filter(None, (describe_unseen(plan.variables[j], plan.variables[k]) for k in used))
    is_all = len(used) == len(plan.variables) - 1 > 0
    return (
        plan.choices[j].method,
        "; ".join(notes),
        "all others" if is_all else names(used) or "no other column",
    )

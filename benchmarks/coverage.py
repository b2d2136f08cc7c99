"""How often a 95% interval holds the truth after `impute_chained`, and after R's mice, both with their defaults.

Usage: python benchmarks/coverage.py [RUNS]. It needs Rscript, with mice. docs/imputation.md describes the settings.
"""

import os

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "MDLIB_PROGRESS": "0"}

import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from mdlib import impute_chained, make_mar, make_mcar, pool

RATE, STRENGTH, N_IMPUTATIONS, N_LEVELS = 0.4, 2.0, 10, 8
# Each makes y from the signal s = 0.7 x + 0.4 z.
COLUMNS = {
    "normal": lambda s, rng: 50 + 10 * rng.normal(s),
    "skewed": lambda s, rng: np.exp(0.5 * rng.normal(s)),
    "bounded": lambda s, rng: rng.beta(5 * expit(s), 5 * expit(-s)),
    "count": lambda s, rng: rng.poisson(np.exp(0.7 + 0.6 * s)),
    "binary": lambda s, rng: rng.random(len(s)) < expit(s),
    "8 levels": lambda s, rng: np.argmax(
        np.outer(s, np.linspace(-1, 1, N_LEVELS)) + rng.gumbel(size=(len(s), N_LEVELS)), axis=1
    ),
    # These two follow none of the imputer's curves.
    "censored": lambda s, rng: np.maximum(rng.normal(0.3 + s), 0),
    "rating": lambda s, rng: np.clip(np.round(rng.normal(3 + s)), 1, 5),
}
LEVELS = ("binary", "8 levels")


def generate(kind, n, rng):
    x, z = rng.normal(size=(2, n))
    return np.column_stack([x, z, COLUMNS[kind](0.7 * x + 0.4 * z, rng)])


def analyse(kind, x, columns):
    """For each of `columns`, its mean and its slope on x; and their variances, the slope's from the sandwich."""
    y = 1.0 * (columns >= N_LEVELS - 2) if kind == "8 levels" else columns
    n, x = len(x), x - x.mean()
    means, slopes = y.mean(axis=1), y @ x / (x @ x)
    residuals = (y - means[:, None] - np.outer(slopes, x)) / (1 - 1 / n - x**2 / (x @ x))
    return np.c_[means, slopes], np.c_[y.var(axis=1, ddof=1) / n, residuals**2 @ x**2 / (x @ x) ** 2]


def by_mdlib(kind, tables, rng):
    for table in tables:
        frame = pd.DataFrame(table).astype({2: "category"}) if kind == "8 levels" else table
        yield np.array(
            [np.asarray(own, float)[:, 2] for own in impute_chained(frame, N_IMPUTATIONS, rng=rng)]
        )


def by_mice(kind, tables):
    with tempfile.TemporaryDirectory() as folder:
        np.array(tables).tofile(path := Path(folder, "tables"))
        script = Path(__file__).with_name("coverage.R")
        subprocess.run(
            ["Rscript", script, path, *map(str, (len(tables[0]), N_IMPUTATIONS, int(kind in LEVELS)))],
            check=True,
        )
        return np.fromfile(path).reshape(len(tables), N_IMPUTATIONS, -1)


def score(setting):
    kind, mechanism, n, n_runs = setting
    rng = np.random.default_rng([list(COLUMNS).index(kind), mechanism == "MAR", n])
    population = generate(kind, 4_000_000, rng)
    truth = analyse(kind, population[:, 0], population[None, :, 2])[0][0]
    full = [generate(kind, n, rng) for _ in range(n_runs)]
    holed = [
        make_mar(t, RATE, 2, 0, STRENGTH, rng) if mechanism == "MAR" else make_mcar(t, RATE, 2, rng)
        for t in full
    ]
    methods = {
        "no loss": (table.T[[2, 2]] for table in full),
        "mdlib": by_mdlib(kind, holed, rng),
        "mice": by_mice(kind, holed),
    }
    row = {}
    for name, imputed in methods.items():
        pooled = (pool(*analyse(kind, t[:, 0], own), df_complete=n - 2) for t, own in zip(full, imputed))
        lower, upper = np.moveaxis([each.interval() for each in pooled], 1, 0)
        covered = 100 * np.mean((lower <= truth) & (truth <= upper), axis=0)
        row[name] = f"{covered[0]:.1f} / {covered[1]:.1f}"
        row[f"{name} width"] = np.mean(upper - lower, axis=0)
    widths = " / ".join(f"{ratio:.2f}" for ratio in row["mdlib width"] / row["mice width"])
    return f"| {kind} | {mechanism} | {n:,} | {row['no loss']} | {row['mdlib']} | {row['mice']} | {widths} |"


if __name__ == "__main__":
    n_runs = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    print(
        "| Column | Loss | Rows | Before the loss | `mdlib` | mice | Width, against mice |\n"
        + "|---" * 7
        + "|"
    )
    with ProcessPoolExecutor() as workers:
        for line in workers.map(score, product(COLUMNS, ("MCAR", "MAR"), (100, 2000), [n_runs])):
            print(line, flush=True)

"""Imputation, Gibbs sampling, standard errors and reading, each beside its best peer, on one thread.

Usage: python benchmarks/peers.py [WORD] runs only the tasks whose names hold WORD. See docs/benchmarks.md.
"""

import os

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MDLIB_PROGRESS": "0"}

import subprocess
import sys
import tempfile
import time
import timeit
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer

from mdlib import MultivariateNormal, em, gibbs, impute_chained, make_mcar, read_table, standard_errors


def make(kind, n, d):
    rng = np.random.default_rng([n, d])
    table = pd.DataFrame(rng.normal(size=(n, d)) + rng.normal(size=(n, 1))).add_prefix("x")
    if kind == "positive":
        table = 100 + 10 * table
    elif kind == "skewed":
        table = np.exp(table / 2)
    elif kind == "mixed":
        for name, n_levels in zip(table, (2, 2, 4, 4, 4)):
            table[name] = pd.qcut(table[name], n_levels, labels=list("abcd")[:n_levels]).astype(str)
    return make_mcar(table, 0.1, rng=rng)


def chained(table, path):
    impute_chained(table, 5, 5, rng=0)


def iterative(table, path):
    for seed in range(5):
        IterativeImputer(sample_posterior=True, max_iter=5, random_state=seed).fit_transform(table)


def sample(table, path):
    gibbs(MultivariateNormal(table), 500, n_chains=1, rng=0)


def fit(table, path):
    return em(MultivariateNormal(table))


def errors(table, path):
    standard_errors(fit(table, path))


def read(table, path):
    read_table(path)


def read_csv(table, path):
    pd.read_csv(path)


# The task, the data (kind, rows, columns), and the peers: functions here, or tasks of peers.R.
TASKS = [
    (chained, ("normal", 50_000, 10), ["mice", iterative]),
    (chained, ("positive", 50_000, 10), ["mice", iterative]),
    (chained, ("skewed", 50_000, 10), ["mice", iterative]),
    (chained, ("mixed", 50_000, 10), ["mice"]),
    (chained, ("normal", 500, 10), ["mice", iterative]),
    (chained, ("mixed", 500, 10), ["mice"]),
    (sample, ("normal", 50_000, 10), ["da.norm"]),
    (sample, ("normal", 1000, 10), ["da.norm"]),
    (errors, ("normal", 50_000, 10), ["lavaan"]),
    (errors, ("normal", 1000, 20), ["lavaan"]),
    (fit, ("normal", 50_000, 30), ["em.norm", "em.norm.default"]),
    (read, ("normal", 50_000, 10), [read_csv]),
]


def seconds(task, table, path, repeats):
    if isinstance(task, str):
        command = ["Rscript", Path(__file__).with_name("peers.R"), task, path, str(repeats)]
        return float(subprocess.run(command, check=True, capture_output=True).stdout)
    return min(timeit.repeat(lambda: task(table, path), timer=time.process_time, number=1, repeat=repeats))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for task, data, peers in TASKS:
        if sys.argv[1:] and sys.argv[1] not in task.__name__:
            continue
        with tempfile.TemporaryDirectory() as folder:
            (table := make(*data)).to_csv(path := Path(folder, "table.csv"), index=False)
            repeats = 1 if task in (chained, errors) and len(table) >= 1000 else 5
            print(
                f"{task.__name__} {data}: {(ours := seconds(task, table, path, repeats)):.3f} s", flush=True
            )
            for peer in peers:
                theirs = seconds(peer, table, path, repeats)
                print(
                    f"  {getattr(peer, '__name__', peer)}: {theirs:.3f} s, ratio {theirs / ours:.2f}",
                    flush=True,
                )
            if task is read:
                tracemalloc.start()
                read_table(path)
                print(
                    f"  peak memory: {tracemalloc.get_traced_memory()[1] / path.stat().st_size:.1f} times the file"
                )

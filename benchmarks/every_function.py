"""Time every public function of `mdlib`, on a small table and a large one, slowest first.

Usage: python benchmarks/every_function.py [WORD] runs only the calls whose names hold WORD.
The bootstrap has 100 resamples, and the workbook at most 5,000 rows. All else has its defaults.
"""

import os

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "MDLIB_PROGRESS": "0", "MPLBACKEND": "Agg"}

import sys
import tempfile
import time
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import mdlib
from mdlib import plots
from mdlib.sklearn import ChainedImputer, NormalImputer

SIZES = (500, 50_000)


def calls(n, folder):
    """A patient's table of eight skewed, bounded, count and text columns, each 15% missing, and fits to it."""
    rng = np.random.default_rng(n)
    z = rng.normal(size=(8, n)) + rng.normal(size=n) / 2 + 1.5 * rng.integers(3, size=n)
    columns = [
        60 + 8 * z[0],
        np.exp(z[1] / 2),
        100 / (1 + np.exp(-z[2] / 2)),
        z[3],
        rng.poisson(np.exp(z[4] / 3)),
    ]
    full = pd.DataFrame(dict(zip(["age", "lab", "share", "score", "visits"], columns)))
    full = full.assign(
        smoker=z[5] > 2, stage=pd.cut(z[6], 4, labels=list("abcd")), site=pd.cut(z[7], 6).astype(str)
    )
    mixed = mdlib.make_mcar(full.convert_dtypes(convert_floating=False), 0.15, rng=rng)
    numbers, levels = mixed.iloc[:, :5].astype(float), mixed.iloc[:, 5:]
    wages = full.iloc[:, :4].assign(score=full["score"].where(z[0] + z[3] / 2 + rng.normal(size=n) > 1))
    lower, chains = np.floor(z[0]), rng.normal(size=(4, n))
    mixed.to_csv(csv := folder / "table.csv", index=False)
    mixed[:5000].to_excel(xlsx := folder / "table.xlsx", index=False)
    numbers.to_stata(dta := folder / "table.dta")
    models = {
        "NormalMean": lambda: mdlib.NormalMean(z[0], n // 5),
        "MultivariateNormal": lambda: mdlib.MultivariateNormal(numbers),
        "CategoricalTable": lambda: mdlib.CategoricalTable(levels, independent=True),
        "IntervalNormal": lambda: mdlib.IntervalNormal(lower, lower + 1 + rng.random(n)),
        "Mixture": lambda: mdlib.Mixture(mixed.iloc[:, :6], 3, {"visits": "poisson"}),
    }
    fit = cache(lambda name: mdlib.em(models[name](), rng=0))
    for name, model in models.items():
        yield f"em({name})", lambda: fit(name)
        yield f"sem({name})", lambda: mdlib.sem(model(), rng=0)
        if name != "Mixture":
            yield f"gibbs({name})", lambda: mdlib.gibbs(model(), rng=0)
        for method in ("observed", "sandwich", "bootstrap"):
            yield (
                f"standard_errors({name}, {method!r})",
                lambda: mdlib.standard_errors(fit(name), method, 100, rng=0),
            )
        yield f"conditional_mean({name})", lambda: mdlib.conditional_mean(fit(name))
        yield f"conditional_draw({name})", lambda: mdlib.conditional_draw(fit(name))
    estimates = rng.normal(size=(20, 10))
    arguments = {
        mdlib.autocorrelation: (chains[0],),
        mdlib.effective_size: (chains,),
        mdlib.rhat: (chains,),
        mdlib.heckman: (wages, "score", ["lab"], ["lab", "age"]),
        mdlib.make_mar: (full, 0.3, "lab", "age"),
        mdlib.make_mcar: (full, 0.3),
        mdlib.make_mnar: (full, 0.3, "lab"),
        mdlib.metropolis_step: (lambda x: -x * x, 0.0, lambda x, rng: rng.normal(x), rng),
        mdlib.pool: (estimates, estimates**2),
        mdlib.simulate: (lambda rng: rng.normal(size=n), {"mean": lambda x, _: (x.mean(), -1, 1)}, 0),
        mdlib.em_path: (models["MultivariateNormal"](), None, 100),
        plots.plot_patterns: (mixed,),
    }
    on_mixed = "delete_rows impute_mean impute_chained missing_mask patterns"
    on_numbers = "impute_normal impute_regression impute_stochastic interpolate little_test"
    arguments |= {getattr(mdlib, name): (mixed,) for name in on_mixed.split()}
    arguments |= {getattr(mdlib, name): (numbers,) for name in on_numbers.split()}
    arguments |= {mdlib.delete_columns: (mixed, 0.5)}
    for function, given in arguments.items():
        yield function.__name__, lambda: function(*given)
    yield "NormalImputer", lambda: NormalImputer().fit_transform(numbers)
    yield "ChainedImputer", lambda: ChainedImputer().fit_transform(mixed)
    yield "covariance", lambda: mdlib.covariance(fit("MultivariateNormal"))
    yield "regression", lambda: mdlib.regression(fit("MultivariateNormal"), "score")
    yield "icl", lambda: mdlib.icl(fit("Mixture"))
    yield "compare", lambda: mdlib.compare({3: fit("Mixture")})
    for path in (csv, xlsx, dta):
        yield f"read_table({path.suffix})", lambda: mdlib.read_table(path)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    seconds = {}
    for n in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            for name, call in calls(n, Path(folder)):
                if len(sys.argv) == 1 or sys.argv[1] in name:
                    started = time.process_time()
                    call()
                    seconds.setdefault(name, {})[n] = time.process_time() - started
                    print(f"{name}, {n} rows: {seconds[name][n]:.3f} s", file=sys.stderr)
    untimed = [name for name in mdlib.__all__ if name.islower() and not any(name in own for own in seconds)]
    print(pd.DataFrame(seconds).T.sort_values(SIZES[-1], ascending=False).round(3).to_string())
    print("Not timed:", *untimed)

"""A normal law, of which either the mean or the spread is unknown."""

from typing import NamedTuple

import numpy as np

from mdcourse.bank.model import Step
from mdcourse.bank.parameters import Location, Parameter, Rate, Scale


class Law(NamedTuple):
    """`mean` and `sd` are code, in the parameter."""

    words: str
    parameter: Parameter
    mean: str
    sd: str
    totals: dict[str, str]
    complete: str

    @property
    def is_shifted(self) -> bool:
        return isinstance(self.parameter, Location)

    @property
    def opening(self) -> Step:
        mistakes = {
            Scale: [("You use v as a standard deviation. It is the variance.", "np.sqrt(v)", "v")],
            Rate: [
                (
                    "You use tau as a variance. It is one over the variance.",
                    "1 / np.sqrt(tau)",
                    "np.sqrt(tau)",
                )
            ],
        }
        why = r"Write $m$ for the law's mean, and $\sigma$ for its standard deviation."
        return Step(f"mean, sd = {self.mean}, {self.sd}", why, "", mistakes.get(type(self.parameter), []))

    def sample(self, rng: np.random.RandomState, n: int, value: float) -> np.ndarray:
        mean, sd = eval(f"{self.mean}, {self.sd}", {"np": np, self.parameter.name: value})
        return rng.normal(mean, sd, n)

    def share_above(self, level: float) -> Step:
        code = f"mean, sd = {self.mean}, {self.sd}\nreturn special.ndtr((mean - {level}) / sd)"
        why = (
            rf"With mean $m$ and standard deviation $\sigma$, it is $1 - \Phi\big(({level} - m)/\sigma\big)$."
        )
        return Step(
            code, why, "`special.ndtr` is the standard normal distribution function.", self.opening.mistakes
        )


def unknown_mean(sd: float, span: tuple[float, float], start: float, prior: tuple[float, float]) -> Law:
    over = f" / {sd**2:g}" * (sd != 1)
    return Law(
        rf"normal with mean $\mu$ and standard deviation {sd:g}",
        Location("mu", f"S{over}", f"n{over}", span, start, prior),
        "mu",
        f"{sd:g}",
        {"n": "the number of values", "S": r"$\sum_i x_i$"},
        rf"Each value brings $-(x_i - \mu)^2 / {2 * sd**2:g}$. Expand the square: $x_i^2$ is a constant.",
    )


def _squares(mean: float) -> dict[str, str]:
    return {"n": "the number of values", "R": rf"$\sum_i (x_i - {mean:g})^2$" if mean else r"$\sum_i x_i^2$"}


def unknown_variance(mean: float, span: tuple[float, float], start: float, prior: tuple[float, float]) -> Law:
    return Law(
        f"normal with mean {mean:g} and *variance* $v$",
        Scale("v", "n / 2", "R / 2", span, start, prior),
        f"{mean:g}",
        "np.sqrt(v)",
        _squares(mean),
        r"Each value brings $-\frac12 \ln v$, less its squared distance from the mean over $2v$.",
    )


def unknown_precision(
    mean: float, span: tuple[float, float], start: float, prior: tuple[float, float]
) -> Law:
    return Law(
        rf"normal with mean {mean:g} and *precision* $\tau$, which is one over the variance",
        Rate("tau", "n / 2", "R / 2", span, start, prior),
        f"{mean:g}",
        "1 / np.sqrt(tau)",
        _squares(mean),
        r"Each value brings $\frac12 \ln\tau$, less $\tau/2$ times its squared distance from the mean.",
    )

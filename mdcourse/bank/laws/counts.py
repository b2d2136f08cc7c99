"""Laws for a count. Their complete data enter through the number of counts, and their sum S."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mdcourse.bank.model import Step
from mdcourse.bank.notation import tex
from mdcourse.bank.parameters import Parameter, Rate, Share

TOTALS = {"n": "the number of counts, whether known exactly or not", "S": "their sum"}


class Law(NamedTuple):
    words: str
    parameter: Parameter
    pattern: str  # P(X = k), as code
    mean: str
    zero: str  # P(X = 0)
    one: str
    complete: str
    sample: Callable[[np.random.RandomState, int, float], np.ndarray]

    def chance(self, k: str) -> str:
        return self.pattern.format(k=k)

    def text(self, things: str) -> str:
        return f"The {things} are independent, and {self.words}."

    def among(self, number: str) -> Parameter:
        """Where the number of counts has another name than n."""
        return replace(
            self.parameter, a=self.parameter.a.replace("n", number), b=self.parameter.b.replace("n", number)
        )

    @property
    def its_mean(self) -> Step:
        return Step(
            f"return {self.mean}",
            f"It is the mean of the law, ${tex(self.mean)}$.",
            "It is the law's own mean.",
        )


def poisson(span: tuple[float, float], start: float, prior: tuple[float, float]) -> Law:
    return Law(
        r"follow a Poisson law: $P(X = k) = e^{-\lambda}\lambda^k / k!$ for $k \ge 0$",
        Rate("lam", "S", "n", span, start, prior),
        "np.exp({k} * np.log(lam) - lam - special.gammaln({k} + 1))",
        "lam",
        "np.exp(-lam)",
        "lam * np.exp(-lam)",
        r"A Poisson count $k$ contributes $k \ln\lambda - \lambda$, and a constant.",
        lambda rng, n, lam: rng.poisson(lam, n),
    )


def geometric(span: tuple[float, float], start: float, prior: tuple[float, float]) -> Law:
    return Law(
        r"follow a geometric law: $P(X = k) = \theta (1 - \theta)^k$ for $k \ge 0$, whose mean is $(1 - "
        r"\theta)/\theta$",
        Share("theta", "n", "S", span, start, prior),
        "theta * (1 - theta) ** {k}",
        "(1 - theta) / theta",
        "theta",
        "theta * (1 - theta)",
        r"A geometric count $k$ contributes $\ln\theta + k \ln(1 - \theta)$.",
        lambda rng, n, theta: rng.geometric(theta, n) - 1,
    )


def out_of_four(span: tuple[float, float], start: float, prior: tuple[float, float]) -> Law:
    return Law(
        r"follow a binomial law: $P(X = k) = \binom4k \theta^k (1 - \theta)^{4 - k}$",
        Share("theta", "S", "4 * n - S", span, start, prior),
        "special.binom(4, {k}) * theta**{k} * (1 - theta) ** (4 - {k})",
        "4 * theta",
        "(1 - theta) ** 4",
        "4 * theta * (1 - theta) ** 3",
        r"A binomial count $k$ contributes $k \ln\theta + (4 - k) \ln(1 - \theta)$, and a constant.",
        lambda rng, n, theta: rng.binomial(4, theta, n),
    )

"""How a parameter enters the complete-data log-likelihood. Its M step and its full conditional follow from that."""

from dataclasses import dataclass
from typing import ClassVar

import sympy

from mdcourse.bank.notation import factor, symbolic, tex


@dataclass(frozen=True)
class Parameter:
    """`a` and `b` are expressions in the model's totals. The truth is drawn from `span`, and `start` is far from it."""

    name: str
    a: str
    b: str
    span: tuple[float, float]
    start: float
    prior: tuple[float, float]

    # Each of these is a pattern in x, a and b.
    TERM: ClassVar[str]
    SLOPE: ClassVar[str]
    ESTIMATE: ClassVar[str]
    MISTAKEN_TERM: ClassVar[tuple[str, str]]
    MISTAKEN_ESTIMATE: ClassVar[tuple[str, str]]
    # Of the conjugate law, in which a and b are its own two numbers.
    LAW: ClassVar[str]
    DENSITY_TEX: ClassVar[str]
    DRAW: ClassVar[str]
    HOW_TO_DRAW: ClassVar[str]
    MISTAKEN_DRAW: ClassVar[tuple[str, str]]
    FLAT: ClassVar[tuple[float, float]] = 0, 0  # the prior that adds nothing

    @property
    def usual(self) -> float:
        return round(sum(self.span) / 2, 2)

    @property
    def bounds(self) -> tuple[float, float]:
        """Where a search for the maximum may look."""
        return round(self.span[0] / 4, 3), round(self.span[1] * 4, 3)

    @property
    def prior_totals(self) -> tuple[float, float]:
        """The a and b with which the log-prior has the form of the term."""
        raise NotImplementedError

    def code(self, pattern: str, a: str = "", b: str = "") -> str:
        return pattern.format(x=self.name, a=factor(a or self.a), b=factor(b or self.b))

    @property
    def density(self) -> str:
        return self.DENSITY_TEX.format(x=tex(self.name))

    @property
    def follows(self) -> str:
        return f"${tex(self.name)}$ follows {self.LAW} law"

    def estimate(self, pattern: str = "") -> str:
        text = str(sympy.cancel(symbolic(self.code(pattern or self.ESTIMATE))))
        return text.replace("*", " * ").replace("/", " / ")

    def posterior(self, prior: tuple[float, float]) -> tuple[str, str]:
        return f"{self.a} + {prior[0]:g}", f"{self.b} + {prior[1]:g}"


class Rate(Parameter):
    """a ln x − b x, with a gamma prior: (shape, rate)."""

    TERM, ESTIMATE = "{a} * sp.log({x}) - {b} * {x}", "{a} / {b}"
    SLOPE = "{a} / {x} - {b}"
    MISTAKEN_TERM = (
        "Your logarithm of {x} appears once. Count how many factors bring one.",
        "sp.log({x}) - {b} * {x}",
    )
    MISTAKEN_ESTIMATE = "Your fraction for {x} is upside down.", "{b} / {a}"
    LAW, DENSITY_TEX = "a gamma", r"{x}^{{a - 1}} e^{{-b {x}}}"
    DRAW, HOW_TO_DRAW = "rng.gamma({a}, 1 / {b})", "`rng.gamma` takes a shape and a *scale*."
    MISTAKEN_DRAW = (
        "You give the gamma draw the rate. NumPy and SciPy take the scale, which is one over it.",
        "rng.gamma({a}, {b})",
    )

    @property
    def prior_totals(self) -> tuple[float, float]:
        return self.prior[0] - 1, self.prior[1]


class Scale(Parameter):
    """−a ln x − b / x, with an inverse gamma prior: (shape, scale)."""

    TERM, ESTIMATE = "-{a} * sp.log({x}) - {b} / {x}", "{b} / {a}"
    SLOPE = "{b} / {x}**2 - {a} / {x}"
    MISTAKEN_TERM = "You treat {x} as a rate. Here it divides: a larger {x} gives larger values.", Rate.TERM
    MISTAKEN_ESTIMATE = "Your fraction for {x} is upside down.", "{a} / {b}"
    LAW, DENSITY_TEX = "an inverse gamma", r"{x}^{{-a - 1}} e^{{-b / {x}}}"
    DRAW = "1 / rng.gamma({a}, 1 / {b})"
    HOW_TO_DRAW = (
        "An inverse gamma is 1 over a gamma with shape $a$ and rate $b$. `rng.gamma` takes a *scale*."
    )
    MISTAKEN_DRAW = "You draw from a gamma law. That is the law of 1 / {x}.", Rate.DRAW

    @property
    def prior_totals(self) -> tuple[float, float]:
        return self.prior[0] + 1, self.prior[1]


class Share(Parameter):
    """a ln x + b ln(1 − x), with a beta prior: (alpha, beta)."""

    TERM, ESTIMATE = "{a} * sp.log({x}) + {b} * sp.log(1 - {x})", "{a} / ({a} + {b})"
    SLOPE = "{a} / {x} - {b} / (1 - {x})"
    MISTAKEN_TERM = "Your {x} and 1 − {x} have changed places.", "{b} * sp.log({x}) + {a} * sp.log(1 - {x})"
    MISTAKEN_ESTIMATE = "You have the odds, {x} / (1 − {x}). Solve for {x} itself.", "{a} / {b}"
    LAW, DENSITY_TEX = "a beta", r"{x}^{{a - 1}} (1 - {x})^{{b - 1}}"
    DRAW, HOW_TO_DRAW = "rng.beta({a}, {b})", "`rng.beta` takes $a$ and $b$ as they are."
    MISTAKEN_DRAW = "You set {x} to the mean of its law. Draw from it, or the chain is too narrow.", ESTIMATE

    @property
    def bounds(self) -> tuple[float, float]:
        return 0.02, 0.98

    @property
    def prior_totals(self) -> tuple[float, float]:
        return self.prior[0] - 1, self.prior[1] - 1


class Location(Parameter):
    """a x − b x² / 2, with a normal prior: (mean, variance)."""

    TERM, ESTIMATE = "{a} * {x} - {b} * {x}**2 / 2", "{a} / {b}"
    SLOPE = "{a} - {b} * {x}"
    MISTAKEN_TERM = (
        "Your terms in {x} are twice as large as they should be. A normal density has a ½ in its exponent.",
        "2 * {a} * {x} - {b} * {x}**2",
    )
    MISTAKEN_ESTIMATE = (
        "Your {x} is out by a factor of 2. Check the derivative of the square.",
        "2 * {a} / {b}",
    )
    LAW, DENSITY_TEX = "a normal", r"e^{{-({x} - a)^2 / (2b)}}"
    DRAW, HOW_TO_DRAW = "rng.normal({a}, {b}**0.5)", "`rng.normal` takes a standard deviation."
    FLAT = 0, 1e30
    MISTAKEN_DRAW = (
        "You give the normal draw the variance. NumPy and SciPy take a standard deviation.",
        "rng.normal({a}, {b})",
    )

    @property
    def bounds(self) -> tuple[float, float]:
        low, high = self.span
        return round(low - 2 * (high - low), 3), round(high + 2 * (high - low), 3)

    @property
    def prior_totals(self) -> tuple[float, float]:
        return self.prior[0] / self.prior[1], 1 / self.prior[1]

    def posterior(self, prior: tuple[float, float]) -> tuple[str, str]:
        precision = f"({self.b} + 1 / {prior[1]:g})"
        return f"({self.a} + {prior[0]:g} / {prior[1]:g}) / {precision}", f"1 / {precision}"

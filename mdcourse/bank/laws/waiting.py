"""Laws under which some u(X) is exponential, and the model that one makes with some records."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mdcourse.bank.laws.records import EXCESS, PARETO, PLAIN, Record, Shape
from mdcourse.bank.model import Model, Step, Story, joined
from mdcourse.bank.notation import tex
from mdcourse.bank.parameters import Parameter, Rate, Scale


class Law(NamedTuple):
    shape: Shape
    parameter: Parameter

    @property
    def opening(self) -> Step:
        u = tex(self.shape.u.format("X"))
        why = f"Work with $U = {u}$, which is exponential with rate $\\lambda$. Below, $a$ and $b$ are bounds on $U$."
        hint = f"First show that ${u}$ is exponential, and work with that." * (self.shape is not PLAIN)
        if isinstance(self.parameter, Rate):
            return Step("", why, hint)
        mistake = "You use theta as a rate. The rate is one over it.", "1 / theta", "theta"
        return Step(
            "lam = 1 / theta",
            rf"Write $\lambda = 1/\theta$. {why}",
            hint,
            [mistake],
        )

    def text(self, things: str) -> str:
        u, is_rate = self.shape.u.format("x"), isinstance(self.parameter, Rate)
        exponent = rf"\lambda {tex(u)}" if is_rate else rf"{tex(u)} / \theta"
        exponent = exponent.replace("x - 1", "(x - 1)")
        tail = r"x^{-\lambda}" if self.shape is PARETO else f"e^{{-{exponent}}}"
        least = int(self.shape in (PARETO, EXCESS))
        return (
            rf"The {things} are independent, and {self.shape.words}: $P(X > x) = {tail}$ for $x \ge {least}$."
        )

    def sample(self, rng: np.random.RandomState, n: int, value: float) -> np.ndarray:
        u = rng.exponential(1 / value if isinstance(self.parameter, Rate) else value, n)
        return eval(self.shape.inverse.format("u"), {"np": np, "u": u})

    def exceeded_by_one_in(self, count: int) -> Step:
        code = self.shape.inverse.format(f"np.log({count}) / lam")
        return joined(
            self.opening._replace(why=self.opening.why.partition("Work with")[0], hint=""),
            Step(
                f"return {code}",
                f"Solve $P(X > x) = 1/{count}$, which gives $x = {tex(code)}$.",
                "Set $P(X > x)$ to the share that lies beyond it, and solve for $x$.",
            ),
        )


def by_rate(shape: Shape, span: tuple[float, float], start: float, prior: tuple[float, float]) -> Law:
    return Law(shape, Rate("lam", "n", "T", span, start, prior))


def by_scale(shape: Shape, span: tuple[float, float], start: float, prior: tuple[float, float]) -> Law:
    return Law(shape, Scale("theta", "n", "T", span, start, prior))


class Design(NamedTuple):
    """`coarsen(rng, values)` gives the data. The target is the value that one in `one_in` exceeds."""

    story: Story
    things: str
    records: list[Record]
    coarsen: Callable[[np.random.RandomState, np.ndarray], tuple[Any, ...]]
    one_in: int = 2

    def model(self, name: str, law: Law, rival: Law | None = None) -> Model:
        logliks, expected, drawn = zip(*(record.steps(law.shape) for record in self.records))
        total = " + ".join(record.name for record in self.records)
        returns = f"n = {self.story.size}  # the number of {self.things}\nreturn n, {total}"
        u, is_rate = (
            tex(law.shape.u.format("x_i")).replace("x_{i} - 1", "(x_i - 1)"),
            isinstance(law.parameter, Rate),
        )
        density = rf"\lambda e^{{-\lambda {u}}}" if is_rate else rf"\theta^{{-1}} e^{{-{u}/\theta}}"
        return Model(
            name=name,
            story=self.story,
            law=law.text(self.things),
            parameters=[law.parameter],
            simulate=lambda rng, n, value: self.coarsen(rng, law.sample(rng, n, value)),
            hidden=f"the exact {self.things} $x_i$, all of them",
            totals={"n": f"the number of {self.things}", "T": rf"$\sum_i {u}$"},
            complete="Differentiate $P(X > x)$. Up to a factor with no parameter in it, the density of $x_i$ "
            f"is ${density}$.",
            loglik=joined(law.opening, *logliks, f"return {total}"),
            expect=joined(law.opening, *expected, returns),
            draw=joined(law.opening, *drawn, returns),
            quantity=law.exceeded_by_one_in(self.one_in),
            rival=rival and self.model(name, rival),
        )

"""Normal values that an instrument cannot read in some range."""

from typing import Any, NamedTuple

import numpy as np

from mdcourse.bank import Model, Step, Story
from mdcourse.bank.laws.normal import Law, unknown_mean, unknown_precision, unknown_variance
from mdcourse.bank.model import as_fields, joined

FACTS = (
    r"For the standard normal density $\varphi$ and distribution function $\Phi$, an antiderivative of "
    r"$z\,\varphi(z)$ is $-\varphi(z)$, and one of $z^2\varphi(z)$ is $\Phi(z) - z\,\varphi(z)$. "
    r"`special.ndtr` is $\Phi$, and `special.ndtri` is its inverse, which turns a uniform number into a normal "
    "one. You may not need all of this."
)


class Design(NamedTuple):
    """`count` values lie between `lower` and `upper`, or past one. The target is the share above `level`."""

    story: Story
    things: str
    count: str  # type: ignore[assignment]
    lower: float | None
    upper: float | None
    level: float

    def model(self, name: str, law: Law, rival: Law | None = None) -> Model:
        def simulate(rng: np.random.RandomState, n: int, value: float) -> tuple[Any, ...]:
            values = law.sample(rng, n, value)
            is_unread = (values > (self.lower or -np.inf)) & (values < (self.upper or np.inf))
            return values[~is_unread], is_unread.sum()

        return Model(
            name=name,
            story=self.story,
            law=f"The {self.things} are independent, and {law.words}.",
            parameters=[law.parameter],
            simulate=simulate,
            hidden=f"the exact {self.things} $x_i$, all of them",
            totals=law.totals,
            complete=law.complete,
            **as_fields(*(joined(law.opening, self._standardised(), step) for step in self._steps(law))),
            quantity=law.share_above(self.level),
            facts=FACTS,
            level=2 if law.is_shifted else 3,
            rival=rival and self.model(name, rival),
        )

    @property
    def _ends(self) -> dict[str, float]:
        return {name: end for name, end in {"a": self.lower, "b": self.upper}.items() if end is not None}

    def _between(self, pattern: str, top: str = "") -> str:
        """Its value at b less that at a. At an open end it is 0, or `top` at the upper one."""
        at_b = pattern.replace("#", "b") if "b" in self._ends else top
        at_a = pattern.replace("#", "a") if "a" in self._ends else ""
        return f"{at_b} - {at_a}" if at_a and at_b else at_b or f"-{at_a}"

    def _standardised(self) -> Step:
        ends = self._ends.items()
        return Step(
            "\n".join(f"{name} = ({end} - mean) / sd  # the limit {end}, standardised" for name, end in ends),
            "Standardise: " + " and ".join(rf"${name} = ({end} - m)/\sigma$" for name, end in ends) + ".",
        )

    def _steps(self, law: Law) -> tuple[Step, Step, Step]:
        chance, mass = self._between("special.ndtr(#)", "1"), self._between(r"\Phi(#)", "1")
        head = f"chance = {chance}  # the probability of not being read\n"
        read = "readings.sum()" if law.is_shifted else "np.sum((readings - mean) ** 2)"
        loglik = Step(
            f"{head}read = stats.norm.logpdf(readings, mean, sd).sum()  # the part that comes from the readings\n"
            f"return read + {self.count} * np.log(chance)",
            "A reading contributes its normal log-density. A value that was not read contributes the "
            f"logarithm of the probability of that, ${mass}$.",
            "A value that was not read contributes the probability of the range in which it must lie.",
            [
                (
                    "You left out the values that were not read. They are data too.",
                    f" + {self.count} * np.log(chance)",
                    "",
                ),
                (
                    "You use the probability of being read, for the values that were not.",
                    "log(chance)",
                    "log(1 - chance)",
                ),
            ],
        )
        power = "" if law.is_shifted else "# * "
        edges = self._between(f"{power}stats.norm.pdf(#)")
        shown = self._between(rf"{power[:1]}\,\varphi(#)")
        # An open upper end leaves only a negative term.
        sign, shown = ("+", shown[1:]) if shown[0] == "-" else ("-", shown)
        mean, formula = (
            (
                "mean - sd * edges / chance",
                rf"\mathrm E[X \mid \text{{unread}}] = m {sign} \sigma\,\frac{{{shown}}}{{{mass}}}",
            )
            if law.is_shifted
            else (
                "sd**2 * (1 - edges / chance)",
                rf"\mathrm E[(X - m)^2 \mid \text{{unread}}] = \sigma^2\left(1 {sign} "
                rf"\frac{{{shown}}}{{{mass}}}\right)",
            )
        )
        expect = Step(
            f"{head}edges = {edges}\neach = {mean}  # what one unread value is expected to add\n"
            f"return {self.story.size}, {read} + {self.count} * each",
            r"Put $X = m + \sigma Z$, integrate over the unread range, and divide by its probability:"
            f"\n\n$${formula}.$$\n\nThe readings enter the total as they are.",
            r"Put $X = m + \sigma Z$. Integrate over the unread range with the antiderivatives given, and "
            "divide by its probability."
            + " The expected square is not the square of the expectation."
            * (not law.is_shifted),
            [
                (
                    "Your unread values follow the whole law. You know the range in which they lie.",
                    "edges / chance",
                    "0",
                ),
                (
                    "You integrated over the unread range, but did not divide by its probability.",
                    "edges / chance",
                    "edges",
                ),
            ],
        )
        span = ", ".join(
            f"special.ndtr({name})" if name in self._ends else end for name, end in [("a", "0"), ("b", "1")]
        )
        draw = Step(
            f"drawn = mean + sd * special.ndtri(rng.uniform({span}, {self.count}))\n"
            f"return {self.story.size}, {read} + {read.replace('readings', 'drawn')}",
            r"Draw $V$ uniformly between the values of $\Phi$ at the two ends of the unread range, and take $X "
            r"= m + \sigma\,\Phi^{-1}(V)$. Do that afresh for each unread value.",
            "Invert the distribution function, with a uniform number that is kept to the unread range.",
            [
                (
                    "You draw the unread values from the whole law. You know the range in which they lie.",
                    span,
                    "0, 1",
                )
            ],
        )
        return loglik, expect, draw


LEAD = Design(
    Story(
        title="Below the limit of detection",
        setting="A town tests the tap water of a sample of its homes for lead. Every level here is already a "
        "logarithm. The laboratory cannot measure a level below 2, and reports only “not detected”.",
        data={
            "readings": "each level that was measured",
            "n_below": "the number of homes where none was detected",
        },
        unit="home",
        size="len(readings) + n_below",
        target="the share of the town's homes that are above the legal limit of 3",
        shortcut="takes the share of the measured levels that are above 3",
        guess=lambda readings, n_below: np.mean(readings > 3),
        errs="high",
        flaw="It drops the cleanest homes from the denominator, though all of them are known to be within the limit.",
        assumption="One normal law is taken to hold for all the homes. Streets with lead pipes could form a "
        "group apart.",
    ),
    "levels",
    "n_below",
    None,
    2,
    3,
)

GUSTS = Design(
    Story(
        title="Off the scale",
        setting="A gauge records the greatest strain on a bridge in each storm. Its scale ends at 22, and for "
        "anything larger it shows only “overload”.",
        data={"readings": "each strain that was on the scale", "n_over": "the number of overloads"},
        unit="storm",
        size="len(readings) + n_over",
        target="the share of storms in which the strain is above 25",
        shortcut="plays safe, and counts every overload as above 25",
        guess=lambda readings, n_over: n_over / (len(readings) + n_over),
        errs="high",
        flaw="Many of the overloads lie between 22 and 25.",
        assumption="No strain above 22 was measured, so the answer rests wholly on the normal law's tail. "
        "Extremes often have a heavier one.",
    ),
    "strains",
    "n_over",
    22,
    None,
    25,
)

SHAFTS = Design(
    Story(
        title="Only the rejects were measured",
        setting="A lathe turns shafts, whose errors in diameter are in hundredths of a millimetre. A simple "
        "gauge passes any shaft whose error is between −1 and 1. Only those that fail it are measured, to two "
        "decimals.",
        data={
            "readings": "the error of each shaft that failed the gauge",
            "n_passed": "the number that passed",
        },
        unit="shaft",
        size="len(readings) + n_passed",
        target="the share of the shafts whose error is above +2",
        shortcut="takes the share of the measured errors that are above 2",
        guess=lambda readings, n_passed: np.mean(readings > 2),
        errs="high",
        flaw="The measured shafts are the worst ones: it drops all those that passed from the denominator.",
        assumption="The lathe is taken not to drift, so that all the shafts follow one law. A tool that wears "
        "would make the later ones worse.",
    ),
    "errors",
    "n_passed",
    -1,
    1,
    2,
)

LOOSE, GUSTY = unknown_precision(0, (0.4, 0.65), 20, (3, 4)), unknown_variance(20, (16, 30), 2, (3, 40))
MODELS = [
    LEAD.model(
        "below", unknown_mean(1, (1.5, 2.3), 3.5, (2, 4)), rival=unknown_variance(1.8, (0.7, 1.6), 5, (3, 2))
    ),
    GUSTS.model("above", unknown_mean(4, (20.5, 23), 28, (20, 25))),
    GUSTS.model("above-variance", GUSTY, rival=unknown_mean(4, (20, 22.5), 28, (20, 25))),
    SHAFTS.model("inside", unknown_mean(1, (0.5, 1.0), -1.5, (0, 1)), rival=LOOSE),
    SHAFTS.model("inside-precision", LOOSE),
]

"""A value X of which some u(X) is exponential, and is recorded exactly or only by its bounds."""

from typing import NamedTuple

from mdcourse.bank.model import Step
from mdcourse.bank.notation import symbolic, tex


class Shape(NamedTuple):
    """Patterns of code: u(x), its inverse, and ln u′(x) as a further term."""

    u: str
    inverse: str
    log_slope: str
    words: str

    def at(self, bound: str) -> str:
        """u of it, worked out if that is a plain number."""
        code = self.u.format(bound)
        return str(symbolic(code)) if bound.isdecimal() and "log" not in code else code


PLAIN = Shape("{}", "{}", "", "follow an exponential law")
WEAR = Shape("{}**2", "np.sqrt({})", " + np.log(2 * {})", "follow a Rayleigh law, whose risk grows with age")
PARETO = Shape("np.log({})", "np.exp({})", " - np.log({})", "follow a Pareto law, which has a heavy tail")
EXCESS = Shape("({} - 1)", "1 + {}", "", "exceed 1 by an exponential amount")


class Record(NamedTuple):
    """Of one kind. Bounds are numbers, with the `count` of such records, or else arrays. Equal ones are exact."""

    name: str
    words: str
    lower: str = ""
    upper: str = ""
    count: str = ""  # type: ignore[assignment]

    @property
    def size(self) -> str:
        return self.count or f"len({self.lower or self.upper})"

    def summed(self, term: str) -> str:
        line = f"{self.count} * ({term})" if self.count else f"np.sum({term})"
        return f"{self.name} = {line}  # the part that comes from {self.words}"

    def steps(self, shape: Shape) -> tuple[Step, Step, Step]:
        """Its part of ℓ, of the expected T, and of a drawn T."""
        a, b = (shape.at(bound) for bound in (self.lower, self.upper))
        if self.lower == self.upper:
            return _exact(self, a, shape)
        return _above(self, a) if not self.upper else _between(self, a, b) if self.lower else _below(self, b)


def _exact(record: Record, u: str, shape: Shape) -> tuple[Step, Step, Step]:
    slope, total = shape.log_slope.format(record.lower), record.summed(u)
    term = r"\ln\lambda - \lambda " + tex(shape.u.format("x")).replace("x - 1", "(x - 1)")
    term += slope and f" {slope[1]} {tex(shape.log_slope.format('x')[3:])}"
    mistake = (
        "Your density lacks the factor that the chain rule brings. Differentiate P(X > x) in x.",
        slope,
        "",
    )
    why = (
        f"An exact value $x$ contributes its log-density, ${term}$. The density is minus the derivative of "
        "$P(X > x)$."
    )
    as_it_is = Step(total, "An exact value enters $T$ as it is.")
    return (
        Step(record.summed(f"np.log(lam) - lam * {u}{slope}"), why, "", [mistake] * bool(slope)),
        as_it_is,
        as_it_is,
    )


def _above(record: Record, a: str) -> tuple[Step, Step, Step]:
    memory = (
        "An exponential variable has no memory: given $U > a$, the excess $U - a$ has the law of $U$ itself."
    )
    hint = "Given that an exponential variable is above $a$, what is the law of the excess?"
    at_bound = f"You put {record.words} at their bound. Each goes on beyond it."
    fresh = f"rng.exponential(1 / lam, {record.size})"
    density = f"You give {record.words} a density, as if their bound were their value. All that is known is an event."
    return (
        Step(
            record.summed(f"-lam * {a}"),
            r"A value known only to have $U > a$ contributes $\ln P(U > a) = -\lambda a$.",
            "A value that is known only by a bound contributes the probability of that event.",
            [(density, f"(-lam * {a})", f"(np.log(lam) - lam * {a})")],
        ),
        Step(
            record.summed(f"{a} + 1 / lam"),
            rf"{memory} So $\mathrm E[U \mid U > a] = a + 1/\lambda$.",
            hint,
            [(at_bound, f"{a} + 1 / lam", a)],
        ),
        Step(
            record._replace(count="").summed(f"{a} + {fresh}"),
            f"{memory} So add a fresh draw to $a$.",
            hint,
            [
                (
                    f"You draw {record.words} afresh from 0. Each has already passed its bound.",
                    f"{a} + rng",
                    "rng",
                )
            ],
        ),
    )


def _below(record: Record, b: str) -> tuple[Step, Step, Step]:
    chance, mean = f"1 - np.exp(-lam * {b})", f"1 / lam - {b} / np.expm1(lam * {b})"
    drawn = f"-np.log(1 - rng.uniform(0, {chance}, {record.size})) / lam"
    return (
        Step(
            record.summed(f"np.log({chance})"),
            r"A value known only to have $U \le b$ contributes $\ln(1 - e^{-\lambda b})$.",
            "A value that is known only by a bound contributes the probability of that event.",
            [(f"You take {record.words} to be above their bound. They are below it.", chance, chance[4:])],
        ),
        Step(
            record.summed(mean),
            r"Integrate $u\,\lambda e^{-\lambda u}$ from 0 to $b$ by parts, and divide by $P(U \le b)$:"
            "\n\n"
            r"$$\mathrm E[U \mid U \le b] = \frac1\lambda - \frac{b}{e^{\lambda b} - 1}.$$",
            "Below a bound, integrate by parts, and divide by the probability of being there.",
            [(f"You put {record.words} half-way to their bound. The density is not flat.", mean, f"{b} / 2")],
        ),
        Step(
            record._replace(count="").summed(drawn),
            r"For $U \le b$, invert the distribution function $F$: draw $V$ uniformly from 0 to $F(b)$, and "
            r"take $U = -\ln(1 - V)/\lambda$.",
            "Below a bound $b$, draw a uniform number between 0 and $F(b)$, and invert the distribution function $F$.",
            [
                (
                    f"You draw {record.words} from the whole law. Each is below its bound.",
                    f"0, {chance}",
                    "0, 1",
                )
            ],
        ),
    )


def _between(record: Record, a: str, b: str) -> tuple[Step, Step, Step]:
    ends = f"low, high = {a}, {b}\npast_low, past_high = np.exp(-lam * low), np.exp(-lam * high)\n"
    mean = "1 / lam + (low * past_low - high * past_high) / (past_low - past_high)"
    drawn = f"-np.log(rng.uniform(past_high, past_low, {record.size})) / lam"
    return (
        Step(
            ends + record.summed("np.log(past_low - past_high)"),
            r"A value known only to have $a < U \le b$ contributes $\ln(e^{-\lambda a} - e^{-\lambda b})$.",
            "A value that is known only by its bounds contributes the probability of that event.",
            [(f"You use only the lower bound of {record.words}.", "past_low - past_high", "past_low")],
        ),
        Step(
            ends + record.summed(mean),
            r"Integrate $u\,\lambda e^{-\lambda u}$ from $a$ to $b$ by parts, and divide by the interval's "
            "probability:"
            "\n\n"
            r"$$\mathrm E[U \mid a < U \le b] = \frac1\lambda + \frac{a e^{-\lambda a} - b e^{-\lambda "
            r"b}}{e^{-\lambda a} - e^{-\lambda b}}.$$",
            "Between two bounds, integrate by parts, and divide by the probability of being there.",
            [
                (
                    f"You put {record.words} at their midpoints. The density is not flat.",
                    mean,
                    "(low + high) / 2",
                )
            ],
        ),
        Step(
            ends + record._replace(count="").summed(drawn),
            r"For $a < U \le b$, invert: draw $V$ uniformly between $e^{-\lambda b}$ and $e^{-\lambda a}$, and "
            r"take $U = -\ln V/\lambda$.",
            "Between two bounds, draw a uniform number between their values of the distribution function, and "
            "invert it.",
            [
                (
                    f"You draw {record.words} from the whole law. Keep to the bounds.",
                    "past_high, past_low,",
                    "0, 1,",
                )
            ],
        ),
    )

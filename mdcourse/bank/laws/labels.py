"""Two kinds of unit, with a hidden label: z = 1 for the kind that is of interest."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from mdcourse.bank.model import Step, as_fields, itself
from mdcourse.bank.parameters import Share

NOTHING = "(counts == 0)"
LABELS = (
    r"The labels are tosses of a coin with probability $p$, and contribute $Z \ln p + (n - Z)\ln(1 - p)$."
)
THE_SHARE = itself("p")


def share(span: tuple[float, float], start: float, prior: tuple[float, float]) -> Share:
    return Share("p", "Z", "n - Z", span, start, prior)


class Labelled(NamedTuple):
    """The density of the array `values` under each label, as code, and the probability of z = 1."""

    values: str
    if_one: str
    if_zero: str
    sums: Mapping[str, str]  # for each total but n, what a unit with z = 1 adds to it
    share: str = "p"

    def steps(self) -> dict[str, Any]:
        """ℓ, the expected totals, and drawn ones."""
        rest = "(1 - p)" if self.share == "p" else f"{1 - float(self.share):g}"
        head = (
            f"one = {self.share} * {self.if_one}  # the joint probability, or density, of each value and z = 1\n"
            f"zero = {rest} * {self.if_zero}  # the same for z = 0\n"
        )
        totals = [f"len({self.values})"] * (self.share == "p")
        totals += ["z.sum()" if term == "1" else f"z @ {term}" for term in self.sums.values()]
        returns = f"return {', '.join(totals)}"
        ones, zeros = rf"{self.share}\, f_1(x_i)", rf"{rest}\, f_0(x_i)"
        laws, ways = (
            "Write $f_1$ and $f_0$ for the laws of a value under each label.",
            "A value can come about in two ways.",
        )
        if self.if_zero == NOTHING:
            laws += " Here $f_0$ is 1 at zero, and 0 elsewhere."
            ways = "A positive count can come about in only one way, but a zero in two."
        bayes = (
            f"{laws} By Bayes' rule,\n\n"
            rf"$$t_i = P(z_i = 1 \mid x_i) = \frac{{{ones}}}{{{ones} + {zeros}}}.$$"
            "\n\n"
        )
        chance = "one / (one + zero)"
        prior = "Your chance of z = 1 is the same for every unit. Its own value is evidence: use Bayes' rule."
        return as_fields(
            Step(
                f"{head}return np.log(one + zero).sum()",
                f"{laws} Sum over the label:\n\n"
                rf"$$\ell = \sum_i \ln\big({ones} + {zeros}\big).$$",
                f"{ways} Add their probabilities before you take the logarithm.",
                [
                    (
                        "You keep only the likelier label. Add the two ways up.",
                        "one + zero",
                        "np.maximum(one, zero)",
                    ),
                    (
                        "Your z = 0 has no weight. Each way needs the probability of its label.",
                        f"{rest} * ",
                        "",
                    ),
                ],
            ),
            Step(
                f"{head}z = {chance}  # each unit's chance of z = 1, given its value\n{returns}",
                f"{bayes}The totals are linear in the labels, so put $t_i$ in place of each $z_i$.",
                r"Find $P(z_i = 1 \mid x_i)$ by Bayes' rule. It is also the expectation of $z_i$.",
                [
                    (
                        "You round each label to the likelier one. The E step keeps the fraction.",
                        chance,
                        "1.0 * (one > zero)",
                    ),
                    (prior, chance, f"np.full(len(one), {self.share})"),
                ],
            ),
            Step(
                f"{head}chances = {chance}  # each unit's chance of z = 1, given its value\n"
                f"z = rng.random(len(chances)) < chances\n{returns}",
                f"{bayes}Draw each $z_i$ once, with that probability, and work out all the totals from those "
                "same labels.",
                r"Find $P(z_i = 1 \mid x_i)$ by Bayes' rule, and compare it with a uniform number of the unit's own.",
                [
                    (
                        "You give each unit its likelier label. Draw the label.",
                        "rng.random(len(chances))",
                        "0.5",
                    ),
                    (prior, chance, f"np.full(len(one), {self.share})"),
                ],
            ),
        )

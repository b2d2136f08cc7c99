"""A problem on Gibbs sampling."""

import numpy as np
from scipy import stats

from mdcourse.bank.model import Step
from mdcourse.bank.notation import added, symbolic, tex
from mdcourse.bank.parameters import Parameter
from mdcourse.bank.samples import stream, telling_sample
from mdcourse.bank.tasks import Inputs, Task, figures, given
from mdcourse.bank.topics.iterative import ASSUMPTION, SHORTCUT, Iterative
from mdcourse.bank.topics.topic import Sitting
from mdcourse.checking.values import listed

N_DRAWS, BURN_IN = 1500, 100


class Gibbs(Iterative):
    name, label, lessons = "gibbs", "Gibbs", "lesson 7 and its practical"
    question = (
        "Answer the question, in four to six sentences that your colleague could follow. Give the posterior "
        "mean and a 95% interval, and say what the interval means. Say which way the shortcut errs, and why. "
        "Name one assumption, other than the prior, that your own answer rests on, and say how it could fail."
    )
    scheme = [
        "gives the mean and interval that their own code leads to, and reads the interval as a probability, "
        "given the data, the model and the prior.",
        SHORTCUT,
        ASSUMPTION,
    ]

    def _numbers(self, parameter: Parameter) -> list[str]:
        return [name if self.is_single else f"{name}_{parameter.name}" for name in "ab"]

    @property
    def _all_numbers(self) -> list[str]:
        return [name for parameter in self.model.parameters for name in self._numbers(parameter)]

    def opening(self) -> list[str]:
        priors = [
            f"{p.follows}, whose density is proportional to ${p.density}$, with $a = {p.prior[0]:g}$ and $b = "
            f"{p.prior[1]:g}$."
            for p in self.model.parameters
        ]
        lead = "**The prior.** " if self.is_single else "**The priors** are independent. "
        law, *rest = super().opening()
        return [law, lead + " ".join(priors), *rest]

    def tasks(self) -> list[Task | str]:
        lines = Step(
            "low, high = np.quantile(values[burn_in + 1 :], [0.025, 0.975])\n"
            'ax.axhline(low, color=SERIES[1], label="2.5% point")\nax.axhline(high, color=SERIES[2], '
            'label="97.5% point")',
            "A function of a posterior draw is a draw from that function's posterior. So the interval needs no "
            "new theory.",
            "",
            [
                (
                    "Your interval includes the burn-in, which remembers the start.",
                    "values[burn_in + 1 :]",
                    "values",
                )
            ],
        )
        return [
            self._joint(),
            self._conditional(),
            self.draw_task(3),
            self._run(),
            self.quantity_task(),
            self.kept_values() + "    low, high = np.quantile(kept, [0.025, 0.975])\n"
            '    print(f"the quantity has posterior mean {kept.mean():.3g}, and the 95% interval [{low:.3g}, '
            '{high:.3g}]")\n'
            '    print(f"the shortcut: {gibbs_shortcut}")',
            self.figure_task(
                "Add two horizontal lines, at the 2.5% and 97.5% points that `np.quantile` gives for those "
                "values, without the start and the first `burn_in` iterations.",
                "Entry 0 is the start, and entries 1 to `burn_in` are the burn-in.",
                "burn_in",
                lines,
            ),
            self.figure_cell("gibbs_path[:501], 100"),
        ]

    def _joint(self) -> Task:
        code, shown = self.terms, tex(self.terms)
        totals = [(p, [f"{value:g}" for value in p.prior_totals]) for p in self.model.parameters]
        prior = added([p.code(p.TERM, *own) for p, own in totals])
        why = (
            f"{self.model.complete} Add up, and then add the log-prior:\n\n"
            rf"$$\underbrace{{{shown}}}_{{\text{{the complete data}}}} + \underbrace{{{tex(prior)}}}_{{\text{{prior}}}}"
            r" + \text{constant}.$$"
        )
        forgotten = "That is the log-likelihood. The joint density has the prior in it too.", " + prior", ""
        lines = (
            f"complete = {code}  # the complete-data log-likelihood\nprior = {prior}  # the log-prior\nreturn "
            "complete + prior"
        )
        step = Step(lines, why, "Then add the logarithm of the prior's density.", [forgotten])
        what = (
            f"the logarithm of the joint density of the complete data and {self.symbols}, with the prior's own "
            "numbers in it"
        )
        return self.density_task("joint", "The joint density", what, r"\ln p", step, f"{code} + ({prior})")

    def _conditional(self) -> Task:
        parameters, cases = self.model.parameters, self.cases("conditional", self.some_totals, 3)
        first, formulas = cases["cases"][0], [formula for p in parameters for formula in p.posterior(p.prior)]
        why = "\n\n".join(
            f"Keep the terms of the joint density that have ${tex(p.name)}$ in them, and match them with the "
            f"logarithm of ${p.density}$. That gives $a = {tex(a)}$ and $b = {tex(b)}$."
            for p in parameters
            for a, b in [p.posterior(p.prior)]
        )
        mistakes = [
            (
                f"The law of {p.name} lacks its prior.",
                ", ".join(p.posterior(p.prior)),
                ", ".join(p.posterior(p.FLAT)),
            )
            for p in parameters
        ]
        laws = listed([p.follows for p in parameters])
        lefts = tuple(
            letter if self.is_single else f"{letter}_{{{tex(p.name)}}}" for p in parameters for letter in "ab"
        )
        return Task(
            "gibbs_conditional",
            "The full conditional",
            2,
            f"Given the complete data, {laws}. The form is the prior's, but $a$ and $b$ are new. Return formulas for "
            + (
                "the new $a$ and $b$."
                if self.is_single
                else f"$a$ and $b$ of each, in the order ${', '.join(lefts)}$."
            ),
            "Read the coefficients off your joint density. With all the totals at 0, you should get the prior back.",
            Step(f"return {', '.join(formulas)}", why, "", mistakes),
            f"Returns formulas in the totals: {', '.join(self._all_numbers)}.",
            f"Formula(returns={tuple(self._all_numbers)!r}, shown_as={lefts!r})",
            **cases,
            example=f"With {given(first)}, they are "
            f"{figures([symbolic(formula).subs(first) for formula in formulas])}.",
        )

    def _run(self) -> Task:
        parameters = self.model.parameters
        draws = [p.code(p.DRAW, *self._numbers(p)) for p in parameters]
        mistakes = [
            (p.MISTAKEN_DRAW[0].format(x=p.name), draw, p.code(p.MISTAKEN_DRAW[1], *self._numbers(p)))
            for p, draw in zip(parameters, draws)
        ]
        step = Step(
            self.loop(
                self.call("draw", "path[-1]", "rng"),
                draws[0] if self.is_single else f"({', '.join(draws)})",
                f"{', '.join(self._all_numbers)} = map(float, gibbs_conditional(*totals))",
            ),
            "Each iteration draws the hidden data given the parameters, and then the parameters given the "
            "completed data. SEM would maximise there, and so be too sure of itself.",
            " ".join(dict.fromkeys(p.HOW_TO_DRAW for p in parameters)),
            [
                ("Each of your iterations draws at the start. Use the latest values.", "path[-1]", "path[0]"),
                *mistakes,
            ],
        )
        return Task(
            "gibbs_run",
            "The sampler",
            3,
            f"Run `n_iter` iterations of the sampler, starting from the given {self.symbols}, and return "
            f"`path`. {self.path_is}. An iteration draws the hidden data first. Call `gibbs_draw` and "
            "`gibbs_conditional`, and wrap a formula's results in `float()`.",
            "Begin with a list that holds the start.",
            step,
            "Gibbs sampling from these starting values. Returns the path, as a list or an array.",
            **self.chain_check(self._telling_case()),
            last="rng",
            toys={
                "gibbs_draw": self.toy_draw(),
                "gibbs_conditional": self.toy(list(self.model.totals), len(self._all_numbers)),
            },
        )

    def _telling_case(self) -> Inputs:
        """Few records, at odds with the prior: one step then shows a slip in how the parameters are drawn."""
        parameters, rng = self.model.parameters, stream(self.key, "few")

        def shift(case: Inputs) -> float:
            """The least change that counting a prior twice would make."""
            dice, gaps = np.random.default_rng(0), []
            draws = np.repeat([self.model.run["draw"](**case, rng=dice) for _ in range(30)], 50, axis=0)
            known = dict(zip(self.model.totals, draws.T)) | {"rng": dice}
            for p in parameters:
                a, b = p.posterior(p.prior)
                laws = [(a, b), (f"{a} + {p.prior[0]}", f"{b} + {p.prior[1]}")]
                once, twice = (eval(p.code(p.DRAW, *law), known) for law in laws)
                gaps.append(stats.ks_2samp(once, twice, method="asymp").statistic)
            return min(gaps)

        cases = [self.small_case(rng) for _ in range(12)]
        return max((case | values for case in cases for values in (self.start, self.beyond, {})), key=shift)

    def sitting(self, rng: np.random.RandomState) -> Sitting:
        data, best = telling_sample(self.model, rng)
        path = self.solved["gibbs_run"](*best, **data, n_iter=N_DRAWS, rng=np.random.default_rng(0))
        values = self.model.run["quantity"](*np.reshape(path[BURN_IN:], (-1, len(best))).T)
        low, high = np.quantile(values, [0.025, 0.975])
        answer = (
            f"Our estimate of {self.story.target} is its posterior mean, about {values.mean():.3g}. Given the "
            f"data, the model and the prior, it lies roughly between {low:.3g} and {high:.3g} with probability "
            f"95%. {self.on_the_shortcut(data)} {self.story.assumption}"
        )
        return Sitting(self.own_data(data), answer)

"""What the problems on EM, SEM and Gibbs have in common."""

from functools import partial
from typing import Any

import numpy as np

from mdcourse.bank.model import Step
from mdcourse.bank.notation import added, in_code, symbolic, tex
from mdcourse.bank.samples import Data, sample, some_values, stream
from mdcourse.bank.tasks import Inputs, Task, figures, given
from mdcourse.bank.topics.topic import Topic
from mdcourse.checking.values import listed

FORMULA = "as a formula, with `sp.log` for a logarithm"
ESTIMATE = "gives the estimate that their own code leads to, and says what it is in the story's terms."
SHORTCUT = "says which way the shortcut errs, and why, from how these data were recorded."
ASSUMPTION = (
    "names an assumption that matters in this story, and says how it could fail. Any sound one will do."
)


class Iterative(Topic):
    @property
    def symbols(self) -> str:
        return listed([f"${tex(name)}$" for name in self.model.names])

    @property
    def totals(self) -> str:
        return ", ".join(self.model.totals)

    @property
    def is_single(self) -> bool:
        return len(self.model.parameters) == 1

    def entry(self, name: str) -> str:
        """One entry of a path, as the arguments of a call."""
        return name if self.is_single else f"*{name}"

    def call(self, part: str, entry: str, *more: str) -> str:
        return f"{self.name}_{part}({', '.join([self.entry(entry), *self.story.data, *more])})"

    @property
    def first_entry(self) -> str:
        return self.model.names[0] if self.is_single else f"({', '.join(self.model.names)})"

    def loop(self, totals: str, entry: str, *between: str) -> str:
        """The code that builds `path`, from the call that gives the `totals` and the expression for a new `entry`."""
        body = "".join(f"    {line}\n" for line in [f"totals = {totals}", *between, f"path.append({entry})"])
        return f"path = [{self.first_entry}]\nfor _ in range(n_iter):\n{body}return path"

    @property
    def maximised(self) -> str:
        call = f"{self.name}_m_step(*totals)"
        return f"float({call})" if self.is_single else f"tuple(map(float, {call}))"

    @property
    def path_is(self) -> str:
        each = "one number" if self.is_single else f"the pair ({', '.join(self.model.names)})"
        return f"`path` has `n_iter + 1` entries, the start first, and each is {each}"

    @property
    def start(self) -> dict[str, float]:
        return {parameter.name: float(parameter.start) for parameter in self.model.parameters}

    @property
    def beyond(self) -> dict[str, float]:
        """On the other side of the truth from the start."""
        return {p.name: round((p.usual + p.bounds[p.start < p.usual]) / 2, 2) for p in self.model.parameters}

    def run_on_the_data(self, *more: str) -> str:
        """From nearer than the checks start, so that the first value does not flatten the figure."""
        start = [f"{(p.start + 2 * p.usual) / 3:.2g}" for p in self.model.parameters]
        return f"{self.name}_run({', '.join([*(str(float(value)) for value in start), f'**{self.name}_data', *more])})"

    def opening(self) -> list[str]:
        model = self.model
        table = "\n".join(f"| ${tex(name)}$ | {meaning} |" for name, meaning in model.totals.items())
        return [
            f"**The model.** {model.law}{in_code(model.names)}",
            f"**The question.** What is {self.story.target}? A colleague {self.story.shortcut}. Their result "
            f"is `{self.name}_shortcut`, below. Can you do better?",
            f"**The complete data** are {model.hidden}. They enter the likelihood through these totals.",
            f"| Total | Meaning |\n|---|---|\n{table}",
            *[f"**You may use this.** {model.facts}"] * bool(model.facts),
        ]

    def own_data(self, data: Data) -> str:
        return self.data_cell(data, f"{self.name}_shortcut = {self.story.guess(*data.values()):.3g}")

    def on_the_shortcut(self, data: Data) -> str:
        return (
            f"The shortcut gives {self.story.guess(*data.values()):.3g}, which is too {self.story.errs}. "
            f"{self.story.flaw}"
        )

    def at(self, values: np.ndarray) -> str:
        return listed([f"${tex(name)} = {value:.3g}$" for name, value in zip(self.model.names, values)])

    def some_totals(self, rng: np.random.RandomState) -> Inputs:
        totals = self.model.run["expect"](**some_values(self.model, rng), **sample(self.model, rng, 20))
        return {name: max(round(value), 1) for name, value in zip(self.model.totals, totals)}

    def density_task(self, part: str, title: str, what: str, left: str, step: Step, code: str) -> Task:
        """An exercise in which a log-density is derived, up to a constant."""
        cases = self.cases(part, lambda rng: some_values(self.model, rng) | self.some_totals(rng), 3)
        first, names = cases["cases"][0], self.model.names
        totals = {name: first[name] for name in self.model.totals}
        formula = symbolic(code).subs(totals)
        usual = {parameter.name: parameter.usual for parameter in self.model.parameters}
        change = float(formula.subs(usual) - formula.subs(self.start))
        return Task(
            f"{self.name}_{part}",
            title,
            2,
            f"Return {what}, {FORMULA}. You may drop any term that has no parameter in it.",
            "Write the probability, or the density, of one complete record. Take its logarithm, and add over "
            "the records.",
            step,
            "Up to a constant, as a formula in the parameters and the totals.",
            f"Formula(shown_as={left!r}, symbols={{'lam': r'\\lambda'}}, up_to={tuple(names)!r})",
            **cases,
            example=f"With {given(totals)}, going from {self.at(np.array([*self.start.values()]))} to "
            f"{self.at(np.array([*usual.values()]))} changes it by {change:.4g}.",
        )

    @property
    def terms(self) -> str:
        """ℓ_c, as code."""
        return added([p.code(p.TERM) for p in self.model.parameters])

    @property
    def mistaken_terms(self) -> list[tuple[str, str, str]]:
        return [
            (p.MISTAKEN_TERM[0].format(x=p.name), p.code(p.TERM).removeprefix("-"), wrong)
            for p in self.model.parameters
            for wrong in [f"({p.code(p.MISTAKEN_TERM[1])})" + " * -1" * p.TERM.startswith("-")]
        ]

    def complete_task(self) -> Task:
        code, shown = self.terms, tex(self.terms)
        why = f"{self.model.complete} Adding up,\n\n$$\\ell_c = {shown} + \\text{{constant}}.$$"
        step = Step(
            f"return {code}",
            why,
            "Gather the terms in each parameter, and look for the totals.",
            self.mistaken_terms,
        )
        return self.density_task(
            "complete", "Derive ℓ_c", r"the complete-data log-likelihood $\ell_c$", r"\ell_c", step, code
        )

    def m_step_task(self) -> Task:
        parameters, cases = self.model.parameters, self.cases("m_step", self.some_totals, 3)
        first, names = cases["cases"][0], tuple(self.model.names)
        why = "\n\n".join(
            f"The derivative in ${tex(p.name)}$ is ${tex(p.code(p.SLOPE))}$. It falls through zero at "
            f"${tex(p.name)} = {tex(p.estimate())}$."
            for p in parameters
        )
        mistakes = [
            (p.MISTAKEN_ESTIMATE[0].format(x=p.name), p.estimate(), p.estimate(p.MISTAKEN_ESTIMATE[1]))
            for p in parameters
        ]
        lefts = tuple(rf"\hat {tex(name)}" for name in names)
        return Task(
            f"{self.name}_m_step",
            "The M step",
            1,
            rf"Return the {self.symbols} at which your $\ell_c$ is largest, as "
            + ("a formula." if self.is_single else "two formulas, in that order."),
            "Set each derivative to zero, with the totals held fixed.",
            Step(f"return {', '.join(p.estimate() for p in parameters)}", why, "", mistakes),
            f"The complete-data estimate of {', '.join(names)}, from the totals.",
            f"Formula(returns={names * (not self.is_single)!r}, shown_as={lefts!r}, maximises='{self.name}_complete')",
            **cases,
            example=f"With {given(first)}, you should get "
            f"{figures([symbolic(p.estimate()).subs(first) for p in parameters])}.",
        )

    def draw_task(self, points: int) -> Task:
        cases, rng = self.cases("draw", partial(self.small_case, n=150), 1), stream(self.key, "example")
        # A slip of one shows in a small sample, and a wrong law in a large one. The values go on both sides of the
        # truth, as a chain's do, since a draw that ignores the data is nearly right at the truth.
        (large,), first, names = cases["cases"], self.small_case(rng), tuple(self.model.totals)
        cases["cases"] = [first, self.small_case(rng) | self.beyond, large, large | self.start]
        watch = {
            f"The ratio of your {names[-1]} to {names[-2]}": "results[:, -1] / (1 + results[:, -2])",
            "The spread of your totals over ten calls": "results.reshape(-1, 10, "
            "results.shape[1]).std(axis=1).sum(axis=1).round(6)",
        }
        return Task(
            f"{self.name}_draw",
            "Draw the hidden data",
            points,
            "Draw what is hidden from its law given the data, at these values of the parameters. Return the "
            f"totals of the completed data, in the order ${self.totals}$. Use `rng` for every draw. It is "
            "tried thousands of times, at unlikely values too, so draw whole arrays at once. Drawing one "
            "value at a time, or again and again until one fits, may be too slow.",
            "What is known of each hidden value, and how does that change its law?",
            self.model.draw,
            f"One random completion of the data. Returns {self.totals}.",
            f"Draws(returns={names!r}, watch={watch!r}, sample_size=2000)",
            **cases,
            last="rng",
            example=f"With {given(first)}, the totals are on average {figures(self.model.run['expect'](**first))}.",
        )

    def chain_check(self, first: Inputs | None = None) -> dict[str, Any]:
        """The kind of a chain's check, and its cases. One iteration shows the step, and two show the loop."""
        cases = self.cases("run", lambda rng: self.start | sample(self.model, rng, 100) | {"n_iter": 2}, 1)
        cases["cases"].insert(0, (first or cases["cases"][0]) | {"n_iter": 1})
        places = [""] if self.is_single else [f", {i}" for i in range(len(self.model.names))]
        watch = {
            f"The last {name}": f"results[:, -1{place}]" for name, place in zip(self.model.names, places)
        }
        return cases | {"kind": f"Draws(watch={watch!r}, sample_size=2000)"}

    def toy(self, arguments: list[str], count: int) -> str:
        """It gives `count` numbers, each of which leans on another argument."""
        values = [
            " + ".join(
                f"{30 if i == j % len(arguments) else 1 + j} * {name}" for i, name in enumerate(arguments)
            )
            for j in range(count)
        ]
        return f"lambda {', '.join(arguments)}: ({', '.join(values)})"

    def toy_draw(self) -> str:
        """It swings with the least change of an argument, so a loop that passes an old value is plain to see."""
        case = self.small_case(stream(self.key))
        terms = [
            f"{40 + 7 * i} * {name}{'.sum()' * np.ndim(value)}"
            for i, (name, value) in enumerate(case.items())
        ]
        turns = list(range(1, len(self.model.totals) + 1))
        return (
            f"lambda {', '.join(case)}, rng: tuple(2 + np.sin(np.multiply({' + '.join(terms)}, {turns})) + "
            "rng.random() / 50)"
        )

    def quantity_task(self) -> Task:
        cases = self.cases("quantity", lambda rng: some_values(self.model, rng), 3)
        first = cases["cases"][0]
        return Task(
            f"{self.name}_quantity",
            "The quantity asked for",
            1,
            f"Under the model, with {'this value' if self.is_single else 'these values'} of {self.symbols}, "
            f"what is {self.story.target}? Return it as a number.",
            "",
            self.model.quantity,
            "The quantity that the question asks for.",
            "Value()",
            **cases,
            example=f"With {given(first)}, it is {figures(self.model.run['quantity'](**first))}.",
        )

    def figure_task(self, text: str, hint: str, extra: str, step: Step) -> Task:
        """The quantity is drawn along a path. The `step` adds lines, with the help of the `extra` argument."""

        def case(rng: np.random.RandomState) -> Inputs:
            path = np.squeeze(
                [[*some_values(self.model, rng).values()] for _ in range(6)] + [[*self.start.values()]]
            )
            return {
                "path": path[::-1],
                extra: float(f"{self.story.guess(*sample(self.model, rng).values()):.3g}")
                if extra == "shortcut"
                else rng.randint(1, 3),
            }

        code = [
            f"values = np.array([{self.name}_quantity({self.entry('entry')}) for entry in path])  # the "
            "quantity at each entry",
            f'ax.plot(values, color=ESTIMATE, linewidth=1, label="{self.label}")',
            step.code,
            'ax.set(xlabel="iteration", ylabel="estimate")\nax.legend(loc="lower center", bbox_to_anchor=(0.5, '
            "1), ncols=3)",
        ]
        return Task(
            f"{self.name}_figure",
            "The figure",
            1,
            f"On the axes `ax`, call `{self.name}_quantity` on each entry of the array `path`, and draw the "
            f"results against the iteration, which is 0 at the start. {text} Label both axes, and add a "
            "legend. The check shows your figure for a made-up path.",
            f"`ax.plot(values, label=...)` and `ax.axhline(height, label=...)` do the drawing. {hint}".strip(),
            step._replace(code="\n".join(code)),
            "Draw on the Matplotlib axes `ax`. Nothing need be returned.",
            "Plot()",
            **self.cases("figure", case, 1),
            last="ax",
            # Curved, so that the average of its values is not its value at the average.
            toys={f"{self.name}_quantity": self.toy(self.model.names, 1) + " ** 2"},
        )

    def kept_values(self) -> str:
        """Lines of a cell that runs a chain."""
        run, call = self.run_on_the_data("n_iter=2000", "rng=np.random.default_rng(1)"), self.entry("entry")
        return (
            f'if check.passed("{self.name}_run", "{self.name}_quantity"):\n    {self.name}_path = '
            f"np.array({run}, dtype=float)\n"
            f"    kept = np.array([{self.name}_quantity({call}) for entry in {self.name}_path[101:]], dtype=float)\n"
        )

    def figure_cell(self, arguments: str) -> str:
        parts = ", ".join(f'"{self.name}_{part}"' for part in ("run", "figure"))
        return (
            f"if check.passed({parts}):\n    # Only the first iterations, so that they can be told apart.\n    "
            f"{self.name}_figure({arguments}, plt.subplots()[1])\n    plt.show()"
        )

"""A problem on EM."""

import numpy as np

from mdcourse.bank.model import Step
from mdcourse.bank.samples import sample, telling_sample
from mdcourse.bank.tasks import Task, figures, given
from mdcourse.bank.topics.iterative import ASSUMPTION, ESTIMATE, SHORTCUT, Iterative
from mdcourse.bank.topics.topic import Sitting


class EM(Iterative):
    name, label, lessons = "em", "EM", "lesson 5 and its practical"
    question = (
        "Answer the question, in four to six sentences that your colleague could follow. Give your estimate. "
        "Say which way the shortcut errs, and why. Name one assumption that your own answer rests on, and say "
        "how it could fail."
    )
    scheme = [ESTIMATE, SHORTCUT, ASSUMPTION]

    def tasks(self) -> list[Task | str]:
        line = Step(
            'ax.axhline(shortcut, color=MUTED, linestyle="--", label="the shortcut")',
            "EM's own path should settle well away from the shortcut's line.",
        )
        last = self.entry("em_path[-1]")
        return [
            self.loglik_task("em_loglik", "Derive ℓ", 2, self.model),
            self.complete_task(),
            self._e_step(),
            self.m_step_task(),
            self._run(),
            self.quantity_task(),
            'if check.passed("em_run", "em_quantity"):\n'
            f"    em_path, logliks = (np.array(part, dtype=float) for part in {self.run_on_the_data('n_iter=300')})\n"
            f'    print("{", ".join(self.model.names)}:", em_path[-1].round(3))\n'
            '    print(f"ℓ went from {logliks[0]:.2f} to {logliks[-1]:.2f}")\n'
            f'    print(f"the quantity: {{float(em_quantity({last})):.3g}}; the shortcut: {{em_shortcut}}")',
            self.figure_task("Add a horizontal line at the number `shortcut`.", "", "shortcut", line),
            self.figure_cell("em_path[:21], em_shortcut"),
        ]

    def _e_step(self) -> Task:
        cases = self.exact_cases("e_step")
        first, names = cases["cases"][0], tuple(self.model.totals)
        return Task(
            "em_e_step",
            "The E step",
            3,
            "Return the expectations of the totals, given the data, at these values of the parameters. Keep "
            f"the order ${self.totals}$. A total that the data settle is its own expectation.",
            r"Since $\ell_c$ is linear in the totals, these are all that $Q$ needs. Take each kind of record "
            "in turn: what is it expected to add?",
            self.model.expect,
            f"The expected totals. Returns {self.totals}.",
            f"Value(returns={names!r})",
            **cases,
            example=f"With {given(first)}, they are {figures(self.model.run['expect'](**first))}.",
        )

    def _run(self) -> Task:
        step = Step(
            self.loop(self.call("e_step", "path[-1]"), self.maximised)
            + f", [{self.call('loglik', 'entry')} for entry in path]",
            r"Each iteration gives the expected totals to the complete-data estimate. $\ell$ is needed only to "
            "watch the climb. If it ever falls, one of the three parts is wrong.",
            "",
            [
                (
                    "Each of your iterations begins again from the start. Use the latest estimate.",
                    "path[-1]",
                    "path[0]",
                )
            ],
        )
        return Task(
            "em_run",
            "The algorithm",
            2,
            f"Run `n_iter` iterations of EM, starting from the given {self.symbols}. Return `path` and "
            rf"`logliks`. {self.path_is}. `logliks` has $\ell$ at each of them. Call `em_e_step`, `em_m_step` "
            "and `em_loglik`, and wrap a formula's result in `float()`.",
            "Begin with a list that holds the start. Work out the log-likelihoods once the path is finished.",
            step,
            "EM from these starting values. Returns two lists or arrays: path, logliks.",
            "Algorithm(returns=('path', 'logliks'), climbs='logliks')",
            **self.cases(
                "run", lambda rng: self.start | sample(self.model, rng, 12) | {"n_iter": rng.randint(3, 6)}, 2
            ),
        )

    def sitting(self, rng: np.random.RandomState) -> Sitting:
        data, best = telling_sample(self.model, rng)
        answer = (
            f"EM settles at {self.at(best)}. So {self.story.target} is about "
            f"{self.model.run['quantity'](*best):.3g}. {self.on_the_shortcut(data)} {self.story.assumption}"
        )
        return Sitting(self.own_data(data), answer)

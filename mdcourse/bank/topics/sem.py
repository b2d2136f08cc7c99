"""A problem on Stochastic EM."""

import numpy as np

from mdcourse.bank.model import Step
from mdcourse.bank.samples import telling_sample
from mdcourse.bank.tasks import Task
from mdcourse.bank.topics.iterative import ESTIMATE, SHORTCUT, Iterative
from mdcourse.bank.topics.topic import Sitting


class SEM(Iterative):
    name, label, lessons = "sem", "SEM", "lesson 6 and its practical"
    question = (
        "Answer the question, in four to six sentences that your colleague could follow. Give your estimate. "
        "Say which way the shortcut errs, and why. Your colleague now wants to quote the chain's standard "
        "deviation as the standard error of your estimate: say whether that is right, and why."
    )
    scheme = [
        ESTIMATE,
        SHORTCUT,
        "says that it is not: the chain varies only through the hidden data, and leaves out the sampling error "
        "that complete data would have too.",
    ]

    def tasks(self) -> list[Task | str]:
        line = Step(
            'ax.axhline(values[burn_in + 1 :].mean(), color=SERIES[1], label="average after burn-in")',
            "The chain never settles. It forgets its start, and then wanders about the maximum of the likelihood.",
            "",
            [
                (
                    "Your average begins one entry early. Entry 0 is the start, and no iteration.",
                    "burn_in + 1 :",
                    "burn_in:",
                )
            ],
        )
        return [
            self.complete_task(),
            self.m_step_task(),
            self.draw_task(4),
            self._run(),
            self.quantity_task(),
            self.kept_values()
            + '    print(f"leaving out the first 100 iterations, the quantity has mean {kept.mean():.3g} and '
            'sd {kept.std():.2g}")\n'
            '    print(f"the shortcut: {sem_shortcut}")',
            self.figure_task(
                "Add a horizontal line at the average of those values, without the start and the first "
                "`burn_in` iterations.",
                "Entry 0 is the start, and entries 1 to `burn_in` are the burn-in.",
                "burn_in",
                line,
            ),
            self.figure_cell("sem_path[:501], 100"),
        ]

    def _run(self) -> Task:
        step = Step(
            self.loop(self.call("draw", "path[-1]", "rng"), self.maximised),
            "It is EM's loop, with one draw of the totals in place of their expectation.",
            "",
            [("Each of your iterations draws at the start. Use the latest estimate.", "path[-1]", "path[0]")],
        )
        return Task(
            "sem_run",
            "The algorithm",
            3,
            f"Run `n_iter` iterations of SEM, starting from the given {self.symbols}, and return `path`. "
            f"{self.path_is}. Call `sem_draw` and `sem_m_step`, and wrap a formula's result in `float()`.",
            "Begin with a list that holds the start. Each iteration completes the data once, at the last entry.",
            step,
            "SEM from these starting values. Returns the path, as a list or an array.",
            **self.chain_check(),
            last="rng",
            toys={
                "sem_draw": self.toy_draw(),
                "sem_m_step": self.toy(list(self.model.totals), len(self.model.names)),
            },
        )

    def sitting(self, rng: np.random.RandomState) -> Sitting:
        data, best = telling_sample(self.model, rng)
        answer = (
            f"The chain wanders about the maximum of the likelihood, {self.at(best)}. After the burn-in, its "
            f"values of {self.story.target} average about {self.model.run['quantity'](*best):.3g}. "
            f"{self.on_the_shortcut(data)} The chain's standard deviation is no standard error. It comes only "
            "from drawing the hidden data: with nothing hidden it would be 0, though the estimate would still "
            "have a sampling error."
        )
        return Sitting(self.own_data(data), answer)

"""A problem on choosing a model by BIC."""

import json

import numpy as np
from scipy import special

from mdcourse.bank.model import Model, Step
from mdcourse.bank.notation import in_code, tex
from mdcourse.bank.samples import SIZE, Data, has_one_peak, sample
from mdcourse.bank.tasks import Task
from mdcourse.bank.topics.topic import Sitting, Topic
from mdcourse.checking.values import listed

NAMES = ["the claim", "model A", "model B"]
CASE_SIZE = 40


class BIC(Topic):
    name, label, lessons = "bic", "BIC", "lesson 8 and its practical"
    question = (
        "In four to six sentences, say which of the three candidates you would keep, and how strongly the data "
        "favour it. Explain why the largest log-likelihood alone could not decide between the claim and model "
        "A. Name one thing that this comparison cannot tell you."
    )
    scheme = [
        "keeps the candidate with the largest BIC in their own results, and gauges the evidence by the gap or "
        "the probabilities. If two are within 1, either will do.",
        "says that the claim is a special case of model A, whose maximum can therefore never be lower, so that "
        "its freedom must be paid for.",
        "names a real limit: for example, that BIC only ranks these three, and that even the best may fit badly.",
    ]

    @classmethod
    def suits(cls, model: Model) -> bool:
        return model.rival is not None

    @property
    def _models(self) -> dict[str, Model]:
        assert self.model.rival
        return {"a": self.model, "b": self.model.rival}

    @property
    def _claim(self) -> dict[str, float]:
        return {parameter.name: parameter.span[0] for parameter in self.model.parameters}

    def opening(self) -> list[str]:
        names = [name for model in self._models.values() for name in model.names]
        claim = listed([f"${tex(name)} = {value:g}$" for name, value in self._claim.items()])
        return [
            *(f"**Model {letter.upper()}.** {model.law}" for letter, model in self._models.items()),
            f"**The claim.** A report, written before these data were gathered, says that model A holds with {claim}.",
            f"**The question.** Which of the three do the data favour?{in_code(names)}",
        ]

    def tasks(self) -> list[Task | str]:
        logliks = [
            self.loglik_task(
                f"bic_loglik_{letter}",
                f"Derive ℓ for model {letter.upper()}",
                3,
                model,
                f" of model {letter.upper()}",
            )
            for letter, model in self._models.items()
        ]
        return [
            *logliks,
            self._maxima(),
            self._values(),
            'if check.passed("bic_values"):\n    bics = np.array(bic_values(**bic_data), dtype=float)\n'
            f'    for name, bic in zip({json.dumps(NAMES)}, bics):\n        print(f"{{name}}: BIC = {{bic:.2f}}")',
            self._figure(),
            'if check.passed("bic_values", "bic_figure"):\n    bic_figure(bics, plt.subplots()[1])\n    plt.show()',
        ]

    def _sample(self, rng: np.random.RandomState, n: int) -> Data:
        """From any of the three candidates."""
        source = rng.randint(3)
        return sample(
            self._models["aab"[source]],
            rng,
            n,
            lambda data: all(has_one_peak(model, data) for model in self._models.values()),
            [self._claim, {own.name: own.span[1] for own in self.model.parameters}, None][source],
        )

    def _toy(self, letter: str) -> str:
        model, sums = (
            self._models[letter],
            [f"{i} * np.sum({name})" for i, name in enumerate(self.story.data, 1)],
        )
        squares = [f"50 * ({p.name} / {p.span[1]} - 1) ** 2" for p in model.parameters]
        arguments = ", ".join([*model.names, *self.story.data])
        return (
            f"lambda {arguments}: -100 - {' - '.join(squares)} - {ord(letter) - 96} * "
            f"np.log1p(abs({' + '.join(sums)}))"
        )

    def _maxima(self) -> Task:
        data = ", ".join(self.story.data)
        fits = [
            f"fit_{letter} = optimize.minimize(\n    lambda values: -bic_loglik_{letter}(*values, {data}),\n"
            f'    {[p.usual for p in model.parameters]},\n    method="Nelder-Mead",\n'
            f"    bounds={[p.bounds for p in model.parameters]},\n)"
            for letter, model in self._models.items()
        ]
        ranges = [
            f"For model {letter.upper()}, keep "
            + listed(
                [
                    f"${tex(p.name)}$ between {p.bounds[0]:g} and {p.bounds[1]:g} (start at {p.usual:g})"
                    for p in model.parameters
                ]
            )
            + "."
            for letter, model in self._models.items()
        ]
        step = Step(
            "\n".join([*fits, "return -fit_a.fun, -fit_b.fun"]),
            r"BIC needs only the height of each maximum, so there is no need for EM: minimise $-\ell$, and "
            "change the sign back.",
            "",
            [
                (
                    "You return the minima of −ℓ. Change their signs back.",
                    "-fit_a.fun, -fit_b.fun",
                    "fit_a.fun, fit_b.fun",
                )
            ],
        )
        return Task(
            "bic_maxima",
            "The two maxima",
            2,
            r"Return the largest value of $\ell$ under model A, and the largest under model B, each to within "
            "0.002. Call `bic_loglik_a` and `bic_loglik_b`, through an optimiser of your choice. "
            f"{' '.join(ranges)}",
            '`optimize.minimize(f, start, method="Nelder-Mead", bounds=[(low, high), ...])` gives `f` an '
            "array, and its result's `.fun` is the least value.",
            step,
            "The maximised log-likelihoods. Returns two numbers: for model A, for model B.",
            "Value(returns=('A', 'B'), tolerance=1e-4)",
            **self.cases("maxima", lambda rng: self._sample(rng, CASE_SIZE), 1),
            toys={f"bic_loglik_{letter}": self._toy(letter) for letter in "ab"},
        )

    def _values(self) -> Task:
        data, (in_a, in_b) = ", ".join(self.story.data), (len(model.names) for model in self._models.values())
        price = "price = np.log(n) / 2"
        step = Step(
            f"n = {self.story.size}  # the number of observations\n{price}  # the price of one parameter\n"
            f"claimed = bic_loglik_a({', '.join(map(str, self._claim.values()))}, {data})  # ℓ under the claim\n"
            f"best_a, best_b = bic_maxima({data})\n"
            f"return claimed, best_a - {f'{in_a} * ' * (in_a > 1)}price, best_b - {f'{in_b} * ' * (in_b > 1)}price",
            f"Each {self.story.unit} is one observation, however little was recorded of it. The claim "
            rf"estimates nothing, and so pays nothing. Model A has $\nu = {in_a}$, and model B has $\nu = "
            f"{in_b}$.",
            "How many parameters does the claim estimate from these data?",
            [
                (
                    "You charge the claim for its parameters. It estimates none.",
                    "return claimed",
                    f"return claimed - {in_a} * price",
                ),
                ("Your penalty is twice as large as it should be.", price, price[:-4]),
            ],
        )
        sums = " + ".join(f"{i} * np.sum({name})" for i, name in enumerate(self.story.data, 1))
        return Task(
            "bic_values",
            "The three BICs",
            3,
            "Return the BIC of the claim, of model A and of model B, in that order. Use the course's "
            r"convention, $\hat\ell - \frac\nu2 \ln n$, where larger is better. Here $\nu$ is the number of "
            f"parameters that a candidate estimates, and each {self.story.unit} counts once in $n$. Call "
            "`bic_loglik_a` and `bic_maxima`.",
            "",
            step,
            "Returns three numbers: the BIC of the claim, of model A, of model B.",
            "Value(returns=('claim', 'A', 'B'), tolerance=1e-4)",
            **self.cases("values", lambda rng: self._sample(rng, CASE_SIZE), 1),
            toys={
                "bic_loglik_a": self._toy("a"),
                "bic_maxima": f"lambda {data}: (-np.log1p(abs({sums})), -1.5)",
            },
        )

    def _figure(self) -> Task:
        step = Step(
            "weights = np.exp(bics - bics.max())  # each one's weight, beside the best\n"
            f'ax.bar({json.dumps(NAMES)}, weights / weights.sum(), color=ESTIMATE, label="probability")\n'
            + 'ax.set(xlabel="candidate", ylabel="posterior probability")',
            "BIC approximates the logarithm of a model's evidence, so the probabilities are in proportion to "
            r"$e^{\mathrm{BIC}}$. Subtracting the largest first changes nothing, and keeps the exponentials "
            "from underflowing.",
            "",
            [
                (
                    "You halve the differences. With this convention, the weight is exp(BIC) itself.",
                    "bics - bics.max()",
                    "(bics - bics.max()) / 2",
                )
            ],
        )
        return Task(
            "bic_figure",
            "The figure",
            1,
            "Suppose that the three candidates were equally likely beforehand. From the array `bics`, draw "
            "their approximate posterior probabilities as three bars, in the same order, with `ax.bar(names, "
            "heights)`. Label both axes. The check shows your figure for made-up BICs.",
            "The probabilities are in proportion to the exponentials of the BICs, and add up to 1.",
            step,
            "Draw on the Matplotlib axes `ax`. Nothing need be returned.",
            "Plot()",
            **self.cases("figure", lambda rng: {"bics": np.round(rng.uniform(-203, -200, 3), 1)}, 1),
            last="ax",
        )

    def sitting(self, rng: np.random.RandomState) -> Sitting:
        data = self._sample(rng, SIZE)
        bics = np.array(self.solved["bic_values"](**data))
        chances, order = special.softmax(bics), np.argsort(-bics)
        first, second, gap = NAMES[order[0]], NAMES[order[1]], bics[order[0]] - bics[order[1]]
        strength = "hardly any" if gap < 1 else "some" if gap < 3 else "strong" if gap < 5 else "very strong"
        answer = (
            f"The BICs of the claim, A and B are {listed([f'{bic:.1f}' for bic in bics])}, which give "
            f"probabilities of {listed([f'{chance:.2f}' for chance in chances])}. So we keep {first}. It leads "
            f"{second} by {gap:.1f}, which is {strength} evidence. The claim is model A at one particular "
            "point, so A's maximum can never be lower, even if the claim is true: A must pay for its freedom. "
            "BIC only ranks these three, and even the best may fit badly."
        )
        return Sitting(self.data_cell(data), answer)

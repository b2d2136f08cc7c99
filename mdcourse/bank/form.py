"""The slips in writing a model that would otherwise show only as an obscure error, or in a student's paper."""

import keyword
import re

import numpy as np

from mdcourse.bank.model import MINUTES, Model, Step
from mdcourse.bank.samples import SIZE, some_values, stream
from mdcourse.errors import CourseError

# A problem's own code uses these.
TAKEN = {
    *[
        "a",
        "b",
        "n",
        "n_iter",
        "path",
        "totals",
        "entry",
        "values",
        "rng",
        "price",
        "claimed",
        "np",
        "sp",
        "check",
    ],
    *keyword.kwlist,
}
# What a backslash makes of \alpha, \beta, \frac, \rho, \theta or \varphi.
ESCAPED = re.compile(r"[\a\b\f\r\t\v]")


def require_form(model: Model) -> None:
    names, story = [*model.names, *model.story.data], model.story
    if odd := [name for name in names if name in TAKEN or names.count(name) > 1 or not name.isidentifier()]:
        raise CourseError(
            f"{odd[0]!r} cannot name a parameter or an argument of the data. Choose another name."
        )
    if odd := [name for name in model.arguments if not isinstance(getattr(model, name), Step)]:
        raise CourseError(f"`{odd[0]}` must be a Step(code=…, why=…).")
    if model.level not in MINUTES or story.errs not in ("low", "high") or len(model.totals) < 2:
        raise CourseError(
            f'`level` must be one of {list(MINUTES)}, `errs` "low" or "high", and `totals` at least two.'
        )
    texts = [*vars(model).values(), *vars(story).values(), *model.totals.values(), *story.data.values()]
    texts += [getattr(model, name).why for name in model.arguments]
    if odd := [text for text in texts if isinstance(text, str) and ESCAPED.search(text)]:
        raise CourseError(
            f"A backslash was lost in {odd[0][:80]!r}. Put r before the quote of a text with LaTeX in it."
        )
    _require_results(model)
    if model.rival is not None:
        if not (isinstance(model.rival, Model) and model.rival.story is story):
            raise CourseError("`rival` must be another Model, with the same Story.")
        require_form(model.rival)


def _require_results(model: Model) -> None:
    values = some_values(model, rng := stream(model.name))
    data = model.simulate(rng, SIZE, *values.values())
    if not (isinstance(data, tuple) and len(data) == len(model.story.data)):
        raise CourseError(f"`simulate` must return a tuple: ({', '.join(model.story.data)},).")
    known = values | dict(zip(model.story.data, data)) | {"rng": np.random.default_rng(0)}
    for name, arguments in model.arguments.items():
        try:
            result = model.run[name](*(known[argument] for argument in arguments))
        except NameError as error:
            raise CourseError(
                f"In `{name}`, {error}. It may use {', '.join(arguments)}, np, special and stats."
            ) from None
        is_totals = name in ("expect", "draw")
        if result is None or np.shape(result) != (len(model.totals),) * is_totals:
            raise CourseError(
                f"`{name}` must return {', '.join(model.totals) if is_totals else 'one number'}."
            )

"""A faster climb, where EM's own path is of no interest: squared extrapolation, or SQUAREM."""

from contextlib import suppress
from typing import Any

import numpy as np

MOST_LEAPS = 1000


def leap_towards_maximum(model: Any, params: Any, tol: float) -> Any:
    """Take two EM steps, and jump to where ever shorter steps like them would end. Keep a jump that raises ℓ."""

    def step(params: Any) -> Any:
        return model.m_step(model.e_step(params))

    loglik = model.loglik(params)
    for _ in range(MOST_LEAPS):
        path = [params, once := step(params), params := step(once)]
        start, middle, end = map(model.to_vector, path)
        first, bend, before = middle - start, end - 2 * middle + start, loglik
        loglik = model.loglik(params)
        with suppress(ValueError, OverflowError), np.errstate(all="ignore"):
            reach = np.linalg.norm(first) / np.linalg.norm(bend)
            landed = step(model.from_vector(start + 2 * reach * first + reach**2 * bend))
            if (height := model.loglik(landed)) > loglik:
                params, loglik = landed, height
        if not loglik - before > tol:
            break
    return params

"""Finding donors for mean matching."""

import numpy as np

from mdlib.arrays import Floats, Ints


def choose_donors(
    fitted: Floats, predicted: Floats, weights: Floats, n_donors: int, rng: np.random.Generator
) -> Ints:
    """For each of `predicted`, one of the `n_donors` rows whose `fitted` is nearest, by their `weights`.

    In sorted order the nearest rows are neighbours, so each pool is a window. It widens to take in all the
    rows that tie with its ends: with categorical predictors many do, and the same few must not serve for all.
    """
    n, lowest = len(fitted), fitted.min()
    # As whole numbers, with the row in the last digits, ties fall in one order on every processor.
    unit = max(np.ptp(fitted), 1e-300) / 2**32
    keys = np.sort(((fitted - lowest) / unit + 0.5).astype(np.int64) << 30 | np.arange(n))
    places, order, k = keys >> 30, keys & 2**30 - 1, min(n_donors, n)
    queue = np.argsort(predicted)  # searches in order are several times as fast
    wanted = (2 * (predicted[queue] - lowest).clip(0, 2**32 * unit) / unit + 0.5).astype(np.int64)
    start = np.searchsorted(places[:-k] + places[k:], wanted)
    first, last = places.searchsorted(places[start]), places.searchsorted(places[start + k - 1], "right")
    totals, donors = np.append(0, weights[order].cumsum()), np.empty_like(queue)
    chosen = totals[first] + rng.random(len(queue))[queue] * (totals[last] - totals[first])
    donors[queue] = order[totals[1:-1].searchsorted(chosen, "right")]
    return donors

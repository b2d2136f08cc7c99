"""Probabilities that sum to one, as free numbers."""

import numpy as np
from scipy.special import softmax

from mdlib.arrays import Floats

TINY = 1e-300
# In SEM, a value that is once drawn for nobody would have probability 0, and never be drawn again. Counting
# this many individuals there keeps it within reach.
FOOTHOLD = 0.1


def to_logits(probs: Floats) -> Floats:
    """ln(p_l / p_1) for l = 2, …, L, along the last axis."""
    logs = np.log(np.maximum(probs, TINY))
    return logs[..., 1:] - logs[..., :1]


def from_logits(logits: Floats) -> Floats:
    return softmax(np.insert(logits, 0, 0.0, axis=-1), axis=-1)

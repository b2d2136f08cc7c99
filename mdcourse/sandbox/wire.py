"""An answer's results as plain JSON. They come from students' code, so they must never be unpickled."""

import base64
from typing import Any

import numpy as np

from mdcourse.checking.values import as_numbers


class Other:
    """Stands in for a result that is neither numbers nor text."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text


def pack(value: Any) -> Any:
    if isinstance(value, str):
        return value
    if isinstance(value, tuple):
        return {"parts": [pack(part) for part in value]}
    if (numbers := as_numbers(value)) is not None:
        return {"shape": numbers.shape, "floats": base64.b64encode(numbers.tobytes()).decode()}
    return pack(tuple(value)) if isinstance(value, list) else {"other": repr(value)[:200]}


def unpack(packed: Any) -> Any:
    if isinstance(packed, str):
        return packed
    if "parts" in packed:
        return tuple(map(unpack, packed["parts"]))
    if "floats" in packed:
        return np.frombuffer(base64.b64decode(packed["floats"])).reshape(packed["shape"]).copy()[()]
    return Other(str(packed["other"]))

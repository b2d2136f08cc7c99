"""How a cell is written in a file: 1.5, ?, [0.25 0.45], {red,green}, beer > soda > water."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

from mdlib.data.times import WRITTEN

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"})

_GAPS = " \u00a0\u202f'’"
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(inf|infinity|((\d+|[1-9]\d{{0,2}}([{other}{_GAPS}]\d{{3}})+)(\{mark}\d*)?|\{mark}\d+)(e[+-]?\d+)?)",
        re.IGNORECASE | re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_WITH_UNIT = re.compile(r"[<>≤≥=(-]*\s*[$€£¥]?\s*-?[\d.,\s]*\d\s*[%$€£¥]?\)?")


def number(text: str, decimal: str) -> int | float | None:
    """The number that `text` spells with this decimal mark, thousands separators allowed; or None."""
    text = text.replace("−", "-")
    if not _NUMBER[decimal].fullmatch(text):
        return None
    plain = re.sub(f"[{',' if decimal == '.' else '.'}{_GAPS}]", "", text).replace(",", ".")
    return int(plain) if re.fullmatch(r"[+-]?\d{1,18}", plain) else float(plain)


def resembles_number(text: str) -> bool:
    """Such as 12%, $5 or <0.1: a number that was not written as one. 05.03.2024 is a date."""
    return len(text) < 40 and bool(_WITH_UNIT.fullmatch(text)) and not WRITTEN.fullmatch(text)


def _ends(text: str) -> list[str]:
    inside = text[1:-1].strip()
    ends = re.split(r"\s*[:;]\s*|,?\s+", inside)
    return inside.split(",") if len(ends) == 1 else ends


def numerals(texts: Iterable[str]) -> list[str]:
    """The parts of these cells that may be numbers."""
    return [part for text in texts for part in (_ends(text) if text.startswith("[") else [text])]


def parse(text: str, decimal: str) -> Any:
    """The cell that `text` spells. Raises ValueError, with the cause, if it is a malformed one."""
    if (value := number(text, decimal)) is not None:
        return value
    if text.startswith("["):
        ends = [number(end, decimal) for end in _ends(text)]
        if not text.endswith("]") or len(ends) != 2 or ends[0] is None or ends[1] is None:
            raise ValueError("is not an interval, such as [0.25 0.45] or [3:inf]")
        if ends[0] > ends[1]:
            raise ValueError("has its bounds reversed")
        return pd.Interval(float(ends[0]), float(ends[1]), closed="both")
    if text.startswith("{"):
        levels = [level.strip() for level in re.split("[,;]", text[1:-1])]
        if not text.endswith("}") or not all(levels) or "{" in text[1:]:
            raise ValueError("is not a set, such as {red,green}")
        return frozenset(_level(level) for level in levels)
    ranked = [item.strip() for item in text.split(">")]
    # A level such as "in bed > 50% daytime" is a comparison, not a ranking.
    if (
        len(ranked) > 1
        and all(ranked)
        and "<" not in text
        and len({item[0].isdigit() for item in ranked}) == 1
    ):
        return tuple(map(_level, ranked))
    return _level(text, as_number=False)


def _level(text: str, as_number: bool = True) -> Any:
    value = number(text, ".") if as_number else None
    return {"true": True, "false": False}.get(text.lower(), text) if value is None else value

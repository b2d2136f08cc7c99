"""Stata and SPSS files, which declare their own missing codes and give labels to their values."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mdlib.errors import DataError

READERS = {".dta": "read_dta", ".sav": "read_sav", ".zsav": "read_sav"}


def read_labelled(path: Path, missing: list[Any], labels: bool, encoding: str | None) -> pd.DataFrame:
    """The columns' own descriptions are in the result's `attrs["labels"]`."""
    import pyreadstat

    read = getattr(pyreadstat, READERS[path.suffix.lower()])
    try:
        table, about = read(str(path), dates_as_pandas_datetime=True, encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise DataError(f"{path.name} cannot be read as a {path.suffix} file ({error}).") from None
    for name, column in table.items():
        meanings = about.variable_value_labels.get(name, {})
        # Neither program has a missing text other than the empty one.
        lost = ["", *missing, *(code for code, label in meanings.items() if label in missing)]
        if (is_lost := column.astype(object).isin(lost)).any() or column.dtype == object:
            column = column.mask(is_lost).infer_objects()
        is_ordered = about.variable_measure.get(name) == "ordinal"
        table[name] = _with_labels(column, meanings, is_ordered) if labels and meanings else column
    table.attrs["labels"] = {name: label for name, label in about.column_names_to_labels.items() if label}
    return table


def _with_labels(column: pd.Series, meanings: dict[Any, str], is_ordered: bool) -> pd.Series:
    """A `category` if every code has a label. If only some have, as the ends of a scale do, the codes stay."""
    codes = sorted(column.dropna().unique())
    plain, named = ([code for code in codes if (code in meanings) == wanted] for wanted in (False, True))
    if named and not plain:
        levels = list(dict.fromkeys(meanings[code] for code in named))
        return column.map(meanings).astype(pd.CategoricalDtype(levels, is_ordered))
    if plain and column.dtype.kind in "fiu":
        reach = np.diff(plain).max(initial=1) * len(named)
        for code in named:
            if not plain[0] - reach <= code <= plain[-1] + reach:
                raise DataError(
                    f"Column {column.name!r}: {code:g} is labelled {meanings[code]!r}, and lies far from the other "
                    f"values. If it is no measurement, pass missing=[{meanings[code]!r}]; if it is, labels=False."
                )
    return column

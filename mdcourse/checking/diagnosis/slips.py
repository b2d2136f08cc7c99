"""The usual slips of NumPy and Python, each stated only if the student's own run shows it happening."""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from mdcourse.checking.diagnosis.code import Code, Trace
from mdcourse.checking.judging import Attempt
from mdcourse.checking.values import as_numbers, count_numbers

MOST = 2
IN_PLACE = ("sort", "shuffle", "append", "extend", "reverse", "fill", "update", "fillna", "dropna")


def mishaps(code: Code, traces: list[Trace]) -> list[str]:
    """Where Python did not do what the code plainly meant."""
    rules = [_compares_with_nan, _truncates, _integer_mask, _pairs_masks, _uses_none, _splits_a_string]
    rules += [_repeats_a_draw, _xor, _writes_into_a_copy, _numpy_on_symbols, _discards]
    found = [
        f"On {code.place(node)}, {says}"
        for node in traces[0]
        for rule in rules
        for says in rule(code, node, traces[0])
        # Whole numbers may happen to be 0 and 1 on one input.
        if rule is not _integer_mask or all(node not in own or any(rule(code, node, own)) for own in traces)
    ]
    return list(dict.fromkeys(found))[:MOST]


def slips(code: Code, traces: list[Trace], attempt: Attempt) -> list[str]:
    trace, found = traces[0], mishaps(code, traces)
    if not found and not attempt.error and _is_less_finite(attempt):
        found += list(_first_not_finite(code, trace))[:1]
    found += [f"On {code.place(node)}, {says}" for node in trace for says in _wraps_round(code, node, trace)]
    if not found and attempt.error:
        found += _shapes_at_the_error(code, trace, attempt)
    found += [*_returns_early(code), *_from_the_notebook(code, trace), *_unused(code)]
    return list(dict.fromkeys(found))[:MOST]


def _last(trace: Trace, node: Any) -> Any:
    return trace[node][-1] if trace.get(node) else None


def _name(node: ast.AST) -> str:
    """Of the function or method that `node` calls."""
    function = getattr(node, "func", None)
    return getattr(function, "attr", None) or getattr(function, "id", "")


def _is_integers(value: Any) -> bool:
    return isinstance(value, np.ndarray | pd.Series) and value.dtype.kind in "iu"


def _compares_with_nan(code: Code, node: ast.expr, trace: Trace) -> Iterator[str]:
    if isinstance(node, ast.Compare) and "nan" in ast.unparse(node.comparators[0]).lower().split(".")[-1]:
        value = _last(trace, node.comparators[0])
        if isinstance(value, float) and value != value:
            yield (
                f"{code.text(node)} cannot find a missing value: NaN equals nothing, not even itself, and one NaN "
                "is not the same object as another. Use `np.isnan`."
            )


def _truncates(code: Code, node: ast.expr, trace: Trace) -> Iterator[str]:
    parent, array = code.parents[node], None
    if isinstance(parent, ast.Assign | ast.AugAssign) and parent.value is node:
        target = parent.targets[0] if isinstance(parent, ast.Assign) else parent.target
        array = target.value if isinstance(target, ast.Subscript) else None
    elif isinstance(parent, ast.Call) and _name(parent) == "full_like" and node in parent.args[1:]:
        array = parent.args[0]
    numbers = [own for own in map(as_numbers, trace[node]) if own is not None] if array else []
    if array and _is_integers(_last(trace, array)) and any((own != np.round(own)).any() for own in numbers):
        yield (
            f"{code.text(array)} is an array of integers, so the fractions that you store in it are cut off. "
            "`zeros_like` and `copy` keep an array's type: make it an array of floats."
        )


def _integer_mask(code: Code, node: ast.expr, trace: Trace) -> Iterator[str]:
    value, parent = _last(trace, node), code.parents[node]
    if not (_is_integers(value) and np.size(value) > 1 and np.isin(value, (0, 1)).all()):
        return
    if isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Invert):
        yield f"{code.text(node)} holds the integers 0 and 1, and `~` turns those into −1 and −2. Make them booleans."
    indexing = code.parents[parent] if isinstance(parent, ast.Tuple) else parent
    if isinstance(indexing, ast.Subscript) and indexing.value is not node:
        shape = getattr(_last(trace, indexing.value), "shape", ())
        if shape[(axis := parent.elts.index(node) if isinstance(parent, ast.Tuple) else 0) : axis + 1] == (
            len(value),
        ):
            yield (
                f"{code.text(node)} holds the integers 0 and 1, so as an index it picks entries number 0 and 1. "
                "A mask must be boolean."
            )


def _pairs_masks(code: Code, node: ast.expr, trace: Trace) -> Iterator[str]:
    if isinstance(node, ast.Tuple) and isinstance(parent := code.parents[node], ast.Subscript):
        indices = [_last(trace, item) for item in node.elts]
        is_block = (
            isinstance(table := _last(trace, parent.value), np.ndarray) and table.shape == (len(table),) * 2
        )
        if is_block and all(isinstance(own, np.ndarray | list) and np.ndim(own) == 1 for own in indices):
            yield (
                f"{code.text(parent)} pairs the two indices off, and gives single entries, not a block. "
                "`np.ix_` gives a block."
            )


def _uses_none(code: Code, node: ast.expr, trace: Trace) -> Iterator[str]:
    is_used = not isinstance(code.parents[node], ast.Expr)
    if isinstance(node, ast.Call) and is_used and trace[node][-1] is None:
        why = "it works in place" if _name(node) in IN_PLACE else "it returns nothing"
        yield f"{code.text(node)} is None, because {why}."


def _discards(code: Code, node: ast.expr, trace: Trace) -> Iterator[str]:
    is_table = isinstance(trace[node][-1], np.ndarray | pd.DataFrame | pd.Series)
    is_copy = is_table and not any(word.arg in ("out", "copy") for word in getattr(node, "keywords", []))
    if isinstance(code.parents[node], ast.Expr) and is_copy:
        yield f"{code.text(node)} makes a new array or table, which is not kept. It changes nothing in place."


def _splits_a_string(code: Code, node: ast.expr, trace: Trace) -> Iterator[str]:
    word = _last(trace, node.args[0]) if isinstance(node, ast.Call) and node.args else None
    if isinstance(word, str) and _name(node) in ("set", "list", "tuple"):
        yield f"{code.text(node)} splits the string {word!r} into its letters."


def _repeats_a_draw(code: Code, node: ast.expr, trace: Trace) -> Iterator[str]:
    if not (
        ast.unparse(node).startswith("rng.") and isinstance(node, ast.Call) and np.isscalar(trace[node][0])
    ):
        return
    parent = code.parents[node]
    is_listed = isinstance(parent, ast.List) and isinstance(
        getattr(code.parents[parent], "op", None), ast.Mult
    )
    is_spread = isinstance(parent, ast.BinOp | ast.Compare) and count_numbers(_last(trace, parent)) > 1
    if is_listed or is_spread or _name(parent) in ("full", "repeat", "where"):
        yield f"{code.text(node)} draws one number, which then serves for every entry."


def _xor(code: Code, node: ast.expr, trace: Trace) -> Iterator[str]:
    is_xor = isinstance(getattr(code.parents[node], "op", None), ast.BitXor)
    if is_xor and getattr(trace[node][-1], "dtype", type(trace[node][-1])) != np.dtype(bool):
        yield "`^` is not a power in Python. That is `**`."


def _writes_into_a_copy(code: Code, node: ast.expr, trace: Trace) -> Iterator[str]:
    outer = code.parents[node]
    if isinstance(node, ast.Subscript) and isinstance(getattr(outer, "ctx", None), ast.Store):
        indices = [_last(trace, own) for own in getattr(node.slice, "elts", [node.slice])]
        if getattr(outer, "value", None) is node and any(
            isinstance(own, np.ndarray | list) for own in indices
        ):
            yield f"{code.text(node)} is a copy, so what you store in it is lost. Index once, with `np.ix_`."


def _numpy_on_symbols(code: Code, node: ast.expr, trace: Trace) -> Iterator[str]:
    call = code.parents[node]
    is_symbolic = bool(getattr(trace[node][-1], "free_symbols", None))
    if (
        is_symbolic
        and call not in trace
        and ast.unparse(getattr(call, "func", node)).startswith(("np.", "math."))
    ):
        yield f"{code.text(call)} cannot take a symbol. In a formula use SymPy's functions, such as `sp.{_name(call)}`."


def _wraps_round(code: Code, node: ast.expr, trace: Trace) -> Iterator[str]:
    parent = code.parents[node]
    is_index = isinstance(parent, ast.Subscript) and parent.slice is node
    if (
        is_index
        and isinstance(node, ast.BinOp)
        and isinstance(node.op, ast.Sub)
        and not isinstance(node.left, ast.UnaryOp)
    ):
        numbers = [own for own in map(as_numbers, trace[node]) if own is not None]
        if any((own == -1).any() for own in numbers):
            yield f"the index {code.text(node)} reaches −1, which Python takes to mean the last entry."


def _count_not_finite(value: Any) -> int:
    if isinstance(value, tuple):
        return sum(map(_count_not_finite, value))
    return 0 if (numbers := as_numbers(value)) is None else int(np.sum(~np.isfinite(numbers)))


def _is_less_finite(attempt: Attempt) -> bool:
    return _count_not_finite(attempt.got) > _count_not_finite(attempt.case.expect)


def _first_not_finite(code: Code, trace: Trace) -> Iterator[str]:
    for node, values in trace.items():
        own = [numbers for numbers in map(as_numbers, values) if numbers is not None]
        if not isinstance(node, ast.Call | ast.BinOp) or not any(map(_count_not_finite, own)):
            continue
        sources = (
            [node.left, node.right]
            if isinstance(node, ast.BinOp)
            else [*node.args, getattr(node.func, "value", node)]
        )
        given = {each: as_numbers(_last(trace, each)) for each in sources if each is not node}
        if cause := _cause(
            code, node, trace, own, {key: each for key, each in given.items() if each is not None}
        ):
            what = "NaN" if any(np.isnan(numbers).any() for numbers in own) else "an infinity"
            yield f"On {code.place(node)}, {code.text(node)} gives {what}, {cause}."


def _cause(code: Code, node: Any, trace: Trace, own: list[np.ndarray], given: dict[Any, np.ndarray]) -> str:
    """Empty if the node only hands on what it was given, as right code often does."""
    name, operator, first = _name(node), getattr(node, "op", None), next(iter(given.values()), np.ones(1))
    holed = [key for key, numbers in given.items() if np.isnan(numbers).any()]
    if holed and np.isnan(own[-1]).any() and own[-1].size < given[holed[0]].size:
        return f"because {code.text(holed[0])} holds NaN, and one NaN spoils a whole sum. Leave it out first"
    if holed:
        return ""
    if any(numbers.size == 0 for numbers in given.values()):
        return "because it is given an empty selection"
    if name in ("log", "sqrt") or isinstance(operator, ast.Pow):
        if (first < 0).any():
            return "because it is given a negative number"
        if name == "log" and (first == 0).any():
            return f"because it is given 0{_why_zero(code, node, trace)}"
    if isinstance(operator, ast.Div) and node.right in given and (given[node.right] == 0).any():
        return f"because it divides by 0{_why_zero(code, node, trace)}"
    if name == "exp" and np.isfinite(first).all():
        return "because the exponential of a number above 709 overflows"
    if any(np.isinf(numbers).any() for numbers in given.values()):
        is_new = any(np.isnan(numbers).any() for numbers in own)
        return "because ∞ − ∞, 0 × ∞ and ∞ / ∞ have no value" if is_new else ""
    return (
        "although the numbers that it is given are finite"
        if given and name not in ("array", "concatenate", "append", "full", "where")
        else ""
    )


def _why_zero(code: Code, before: ast.expr, trace: Trace) -> str:
    products = (
        node for node in code.owners if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Mult)
    )
    multiplied = {ast.unparse(node.target) for node in products}
    for node in trace:
        if node is before:
            break
        values = [own for own in map(as_numbers, trace[node]) if own is not None]
        if not any((own == 0).any() for own in values):
            continue
        if (
            _name(node) in ("prod", "exp", "pdf", "cdf", "sf", "pmf")
            or isinstance(getattr(node, "op", None), ast.Pow)
            or getattr(node, "id", None) in multiplied
        ):
            return f": {code.text(node)} is too small for a computer, and underflows. Work with logarithms throughout"
    return ""


def _shapes_at_the_error(code: Code, trace: Trace, attempt: Attempt) -> Iterator[str]:
    """The values that the unfinished expression was working on."""
    unfinished = [
        node
        for node in code.expressions
        if node not in trace and attempt.error and f"At line {node.lineno} of" in attempt.error.details
    ]
    for node in reversed(unfinished):
        operands = [own for own in ast.walk(node) if own in trace and code.parents[own] not in trace]
        described = [
            f"{code.text(own)} {what}" for own in operands if (what := _described(own, _last(trace, own)))
        ]
        if described:
            yield f"When {code.text(node)} failed, {', and '.join(dict.fromkeys(described[:3]))}."
            return


def _described(node: ast.AST, value: Any) -> str:
    if isinstance(node, ast.Constant) or callable(value) or type(value) is type(ast):
        return ""
    if isinstance(value, np.ndarray):
        return f"was an array of {value.dtype} with shape {value.shape}"
    return f"was {value!r}" if np.isscalar(value) or value is None else f"was a {type(value).__name__}"


def _returns_early(code: Code) -> Iterator[str]:
    for node in code.owners:
        if isinstance(node, ast.Return) and isinstance(code.parents[node], ast.For):
            yield f"The `return` on {code.place(node)} is inside the loop, so the loop ends on its first turn."


def _from_the_notebook(code: Code, trace: Trace) -> Iterator[str]:
    arguments = [node.arg for node in code.owners if isinstance(node, ast.arg)]
    for node in trace:
        is_global = isinstance(node, ast.Name) and node.id not in {*code.variables(node), *arguments}
        value = _last(trace, node)
        if is_global and (
            isinstance(value, pd.DataFrame) or count_numbers(value) > 1 or hasattr(value, "params")
        ):
            yield f"On {code.place(node)}, {code.text(node)} is a variable of the notebook's, not an argument."


def _unused(code: Code) -> Iterator[str]:
    used = {node.id for node in ast.walk(code.main) if isinstance(node, ast.Name)}
    if unused := [f"`{own.arg}`" for own in code.main.args.args if own.arg not in used | {"ax"}]:
        yield f"Your function never uses {' or '.join(unused)}."

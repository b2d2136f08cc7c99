"""Small edits to try on a student's code. Each comes with a nudge, which says what to think about and no more."""

import ast
from collections.abc import Iterator
from copy import copy
from itertools import combinations
from typing import Any

from mdcourse.checking.diagnosis.code import Code
from mdcourse.checking.diagnosis.templates import ONE, POWER, SIGN, filled

Edit = tuple[ast.AST, str]

OPERATORS: dict[type, dict[type, str]] = {
    ast.Add: {ast.Sub: SIGN, ast.Mult: "how the two parts combine"},
    ast.Sub: {ast.Add: SIGN, ast.Div: "how the two parts combine"},
    ast.Mult: {
        ast.Div: "whether to multiply or divide",
        ast.MatMult: "the difference between multiplying entry by entry and a matrix product",
        ast.Add: "how the two parts combine",
    },
    ast.Div: {ast.Mult: "whether to multiply or divide", ast.Sub: "how the two parts combine"},
    ast.MatMult: {ast.Mult: "the difference between multiplying entry by entry and a matrix product"},
    ast.FloorDiv: {ast.Div: "what `//` does to a fraction"},
    ast.Pow: {ast.Mult: "how the two parts combine"},
    ast.BitXor: {ast.Pow: "how Python writes a power"},
    ast.BitAnd: {ast.BitOr: "“and” against “or”"},
    ast.BitOr: {ast.BitAnd: "“and” against “or”"},
    ast.And: {ast.Or: "“and” against “or”"},
    ast.Or: {ast.And: "“and” against “or”"},
}
COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
# Names that are taken for one another.
FAMILIES = {
    "sum mean prod median max nansum nanmean": "what it does with the values that it is given",
    "nansum nanmean nanmedian": "what it does with the values that it is given",
    "std var nanstd nanvar": "whether a variance or a standard deviation is wanted, and of which values",
    "min max": "which extreme is wanted",
    "nanmin nanmax": "which extreme is wanted",
    "minimum maximum": "which extreme is wanted",
    "argmin argmax min max": "which extreme is wanted, and whether its value or its position",
    "sort argsort": "whether the values or their positions are wanted",
    "any all": "“some” against “every”",
    "floor ceil round rint trunc": "which way to round",
    "pdf cdf sf ppf pmf logpdf logcdf logsf": "which function of the distribution is wanted",
    "log log10 log2 log1p exp sqrt": "which function this should be",
    "tanh arctanh tan arctan": "which function this should be",
    "expit logit": "which function this should be",
    "isnan isfinite isinf": "which values it picks out",
    "isna notna": "which values it picks out",
    "cov corrcoef": "which function this should be",
    "outer dot inner multiply": "which kind of product is wanted",
    "quantile percentile": "whether it takes shares or percentages",
    "random standard_normal": "which distribution it draws from",
    "normal uniform": "which distribution it draws from",
    "size count": "what it counts",
    "ffill bfill interpolate": "which function this should be",
    "zeros ones": "its starting value",
}
AXIS, DIVISOR = "which axis it works along", "what it divides by, n or n − 1"
COUNT = "what it counts: the rows, or all the cells"
REDUCTIONS = "sum mean prod max min any all std var nansum nanmean nanstd nanvar argmax argmin argsort sort"
# The functions, their keyword, its values to try, and the nudge.
KEYWORDS: list[tuple[str, str, tuple[Any, ...], str]] = [
    (
        f"{REDUCTIONS} diff unique ptp softmax logsumexp average quantile cumsum dropna",
        "axis",
        (0, 1, None),
        AXIS,
    ),
    ("std var nanstd nanvar cov", "ddof", (0, 1, 2), DIVISOR),
    (f"{REDUCTIONS} logsumexp", "keepdims", (True,), "its shape, and how that is broadcast"),
    ("cov corrcoef", "rowvar", (False,), "whether the variables are its rows or its columns"),
    ("searchsorted", "side", ("left", "right"), "what happens to a value that is exactly on an edge"),
    ("digitize cut", "right", (True, False), "what happens to a value that is exactly on an edge"),
    ("ttest_ind", "equal_var", (False,), "what it assumes of the variances"),
    ("isclose allclose", "rtol", (0,), "the relative tolerance that it has by default"),
    ("dropna", "how", ("any",), "“some” against “every”"),
]


ORDER, INSIDE = (
    "the order in which the operations are done",
    "what belongs inside the function, and what outside it",
)
# For two things that were added on the wrong scale: the way back, the way there, and the nudge.
SCALES = [
    ("np.log(_)", "np.exp(_)", "the logarithm of a sum or a difference, which is not that of the logarithms"),
    ("np.sqrt(_)", "_ ** 2", "whether it is standard deviations that add, or variances"),
    ("1 / _", "1 / _", "one over a sum, which is not the sum of one over each"),
]


def _with(node: Any, **fields: Any) -> Any:
    vars(new := copy(node)).update(fields)
    return new


def alterations(node: ast.AST, code: Code) -> Iterator[Edit]:
    """Changes to what is written, as against additions to it."""
    for operator, nudge in OPERATORS.get(type(getattr(node, "op", None)), {}).items():
        yield _with(node, op=operator()), nudge
    if isinstance(node, ast.BinOp):
        yield from _rearranged(node, code)
    elif isinstance(node, ast.Call):
        yield from _other_calls(node)
    elif isinstance(node, ast.Compare):
        yield from _other_comparisons(node)
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield from _other_numbers(node, code)
    elif isinstance(node, ast.Name) and node.id in code.variables(node):
        # Not the list that it is being appended to, which would then hold itself.
        receiver = getattr(getattr(code.parents[node], "func", None), "value", None)
        variables = [own for own in code.variables(node) if own != getattr(receiver, "id", None)]
        yield from (
            (_with(node, id=own), "which variable belongs here") for own in variables if own != node.id
        )
    elif isinstance(node, ast.UnaryOp):
        yield node.operand, SIGN if isinstance(node.op, ast.USub) else "whether it picks out the right values"
    elif isinstance(node, ast.Subscript):
        yield node.value, "which entries take part"
    elif isinstance(node, ast.Slice):
        for end in ("lower", "upper"):
            yield _with(node, **{end: None}), ONE
    elif isinstance(node, ast.Attribute) and node.attr == "T":
        yield node.value, "its rows against its columns"
    elif isinstance(node, ast.For | ast.While) and len(node.body) > 1:
        first, *_, last = node.body
        for block in ([_with(node, body=node.body[:-1]), last], [first, _with(node, body=node.body[1:])]):
            yield ast.If(ast.Constant(True), block, []), "which lines belong inside this loop"
    elif isinstance(node, ast.Attribute) and node.attr == "size":
        yield filled("len(_)", node.value), COUNT
    elif isinstance(node, ast.IfExp):
        yield _with(node, body=node.orelse, orelse=node.body), "which case is which"
    elif isinstance(node, ast.Assign | ast.AugAssign):
        nudge = "whether it should replace the earlier value, or add to it"
        if isinstance(node, ast.AugAssign):
            yield ast.Assign([node.target], node.value), nudge
        elif isinstance(node.targets[0], ast.Name | ast.Subscript):
            yield ast.AugAssign(node.targets[0], ast.Add(), node.value), nudge
    if isinstance(node, ast.Tuple | ast.List):
        yield from ((_with(node, elts=own), "the order of these") for own in _swapped(node.elts))
    if (operand := _operand(node)) is not None:
        inner = code.meaning(operand)
        if (innermost := _operand(inner)) is not None:
            yield _on(inner, _on(node, innermost)), ORDER
        if isinstance(inner, ast.BinOp):
            yield _with(inner, left=_on(node, inner.left)), INSIDE
            yield _with(inner, right=_on(node, inner.right)), INSIDE
            yield _with(inner, left=_on(node, inner.left), right=_on(node, inner.right)), ORDER


def _rearranged(node: ast.BinOp, code: Code) -> Iterator[Edit]:
    left, right, brackets = (
        code.meaning(node.left),
        code.meaning(node.right),
        "brackets, and what is done first",
    )
    if not isinstance(node.op, ast.Add | ast.Mult | ast.Pow):
        yield _with(node, left=node.right, right=node.left), "the order of the two sides"
    extra = POWER if isinstance(node.op, ast.Pow) else "whether all of it belongs there"
    yield from ((node.left, extra), (node.right, extra))
    if isinstance(left, ast.BinOp):
        yield ast.BinOp(left.left, left.op, ast.BinOp(left.right, node.op, right)), brackets
    if isinstance(right, ast.BinOp):
        yield ast.BinOp(ast.BinOp(left, node.op, right.left), right.op, right.right), brackets
    if isinstance(node.op, ast.Add | ast.Sub):
        for outer, inner, nudge in SCALES if isinstance(node.op, ast.Add) else SCALES[:1]:
            yield (
                filled(outer, _with(node, left=filled(inner, node.left), right=filled(inner, node.right))),
                nudge,
            )
    first, second = _operand(left), _operand(right)
    if first is not None:
        yield _on(left, _with(node, left=first)), INSIDE
    if second is not None:
        yield _on(right, _with(node, right=second)), INSIDE
    if first is not None and second is not None:
        both = _with(node, left=first, right=second)
        yield from ((own, ORDER) for own in (_on(left, both), filled("np.mean(_)", both)))


def _other_comparisons(node: ast.Compare) -> Iterator[Edit]:
    for i, own in enumerate(node.ops):
        for other in (other for other in COMPARISONS if not isinstance(own, other)):
            is_edge = other.__name__.removesuffix("E") == type(own).__name__.removesuffix("E")
            nudge = (
                "what happens when the two sides are equal" if is_edge else "which way the comparison goes"
            )
            yield _with(node, ops=[*node.ops[:i], other(), *node.ops[i + 1 :]]), nudge
    if len(node.ops) == 2:
        first = ast.Compare(node.left, node.ops[:1], node.comparators[:1])
        second = ast.Compare(node.comparators[0], node.ops[1:], node.comparators[1:])
        yield ast.BinOp(first, ast.BitAnd(), second), "chained comparisons, which do not work on arrays"


def _other_numbers(node: Any, code: Code) -> Iterator[Edit]:
    value, parent = node.value, code.parents[node]
    nudge = {"axis": AXIS, "ddof": DIVISOR}.get(getattr(parent, "arg", ""), "this number")
    if isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Pow) and parent.right is node:
        nudge = POWER
    elif isinstance(parent, ast.Slice) or getattr(getattr(parent, "func", None), "id", "") == "range":
        nudge = "where it starts and where it stops"
    others = (
        [not value] if isinstance(value, bool) else [value + 1, value - 1, 2 * value, value / 2, 0, 1, 1.96]
    )
    if 0 < value <= 0.01:
        others, nudge = [1e-11, 1e-9, 0], "how small a tolerance is needed"
    yield from ((ast.Constant(own), nudge) for own in dict.fromkeys(others) if own != value)
    for name in code.variables(node):
        yield filled(name), "whether this number is the same for every input"


def _other_calls(node: ast.Call) -> Iterator[Edit]:
    field = "attr" if isinstance(node.func, ast.Attribute) else "id"
    name = getattr(node.func, field, "")
    for names, word, values, nudge in KEYWORDS:
        for value in values if name in names.split() else ():
            others = [own for own in node.keywords if own.arg != word]
            yield _with(node, keywords=[*others, ast.keyword(word, ast.Constant(value))]), nudge
    for family, nudge in FAMILIES.items():
        for other in family.split() if name in family.split() else ():
            if other != name:
                yield _with(node, func=_with(node.func, **{field: other})), nudge
            if other != name and node.args and field == "id":
                yield _with(node, func=filled(f"np.{other}")), nudge
    if name in ("max", "min", "maximum", "minimum") and len(node.args) == 2:
        yield ast.BinOp(node.args[0], ast.Add(), node.args[1]), "how the two parts combine"
    if name == "size" and node.args:
        yield filled("len(_)", node.args[0]), COUNT
    if name in ("int", "round") and node.args:
        yield filled("np.ceil(_)", node.args[0]), "which way to round"
    for keyword in node.keywords:
        yield _with(node, keywords=[own for own in node.keywords if own is not keyword]), f"`{keyword.arg}`"
    yield from ((_with(node, args=own), "the order of the arguments") for own in _swapped(node.args))
    if (operand := _operand(node)) is not None:
        yield operand, POWER if name == "sqrt" else f"whether `{name}` belongs here"


def _swapped(items: list[Any]) -> Iterator[list[Any]]:
    for i, j in combinations(range(min(len(items), 4)), 2):
        yield [items[j] if k == i else items[i] if k == j else item for k, item in enumerate(items)]


def _is_method(node: ast.Call) -> bool:
    root = node.func
    while isinstance(root, ast.Attribute):
        root = root.value
    return isinstance(node.func, ast.Attribute) and getattr(root, "id", "") not in (
        "np",
        "math",
        "sp",
        "stats",
        "special",
    )


def _operand(node: ast.AST) -> Any:
    """What a function, a method, an index or a power is applied to."""
    if isinstance(node, ast.Call):
        return node.func.value if _is_method(node) else next(iter(node.args), None)  # type: ignore[attr-defined]
    if isinstance(node, ast.Subscript):
        return node.value
    return node.left if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow) else None


def _on(node: Any, operand: ast.AST) -> ast.AST:
    if isinstance(node, ast.BinOp):
        return _with(node, left=operand)
    if isinstance(node, ast.Subscript):
        return _with(node, value=operand)
    if _is_method(node):
        return _with(node, func=_with(node.func, value=operand))
    return _with(node, args=[operand, *node.args[1:]])

"""Code as it is printed in a derivation."""

import re
from functools import cache
from typing import Any

import sympy

from mdcourse.checking.values import listed


@cache
def symbolic(code: str, as_typed: bool = False) -> Any:
    """Every name is a symbol, even S and N, which SymPy has its own uses for."""
    plain = code.replace("sp.", "").replace("np.", "")
    names = {name: sympy.Symbol(name) for name in re.findall(r"\b[A-Za-z]\w*\b(?!\()", plain)}
    return sympy.parse_expr(plain, names, evaluate=not as_typed)


@cache
def tex(code: str) -> str:
    names = {sympy.Symbol("lam"): r"\lambda"}
    shown = sympy.latex(symbolic(code, as_typed=True), order="none", ln_notation=True, symbol_names=names)
    shown = re.sub(r"(\d+) \\cdot 2}", lambda found: f"{2 * int(found[1])}}}", shown)
    shown = re.sub(r"(?<![\d.])1 (\\cdot )?(?=\\frac)|^0 \\mu ", "", shown)
    return re.sub(r"\\ln\{\\left\((\\?\w+|x_\{i\}) ?\\right\)\}", r"\\ln \1", shown)


def factor(code: str) -> str:
    """Safe to multiply or divide by."""
    return code if re.fullmatch(r"[\w.]+", code) else f"({code})"


def added(terms: list[str]) -> str:
    return re.sub(r"(?<![\w.])1 \* ", "", " + ".join(terms).replace("+ -", "- "))


def in_code(names: list[str]) -> str:
    greek = [f"${tex(name)}$ is `{name}`" for name in dict.fromkeys(names) if tex(name) != name]
    return f" In code, {listed(greek)}." if greek else ""

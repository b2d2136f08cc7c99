"""A formula that solves an equation does so once, and then gives what it would have."""

import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from mdcourse.checking.derivations import derived, solved_once

NUMBERS = st.integers(1, 50) | st.floats(0.1, 50)


@given(NUMBERS, NUMBERS)
def test_substitution_gives_the_formulas_own_result_without_calling_it(a, b):
    calls = []

    def roots(a, b):
        calls.append(a)
        return [sp.solve(own - b * (x := sp.Symbol("x")), x)[0] for own in (a, 2 * a)]

    namespace = {"roots": roots}
    derived("roots", roots, sp.symbols("a b", real=True), roots)
    with solved_once(namespace, but="loop"):
        quick = namespace["roots"](a, b=b)
    assert len(calls) == 1 and namespace["roots"] is roots and isinstance(quick, list)
    assert all(abs(own / right - 1) < 1e-12 for own, right in zip(quick, [a / b, 2 * a / b], strict=True))


def test_it_stands_in_neither_for_the_exercise_being_tried_nor_for_a_newer_answer():
    def root(a):
        return sp.solve(a - sp.Symbol("x"), sp.Symbol("x"))[0]

    derived("root", root, (sp.Symbol("a"),), root)
    for function, tried in [(root, "root"), (abs, "loop")]:
        with solved_once(namespace := {"root": function}, but=tried):
            assert namespace["root"] is function

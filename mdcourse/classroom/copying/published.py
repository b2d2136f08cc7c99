"""What a student can find in a lesson's solution notebook: each solution, and in most test cells another."""

import ast
from contextlib import suppress
from functools import lru_cache

from mdcourse.lesson import Lesson

OTHER = "another_way"


def solutions_of(lesson: Lesson) -> list[dict[str, str]]:
    """By part: first the solutions and model answers, and then the other ways."""
    others = {name: text for name, test in lesson.tests.items() if (text := other_way(name, test.source))}
    return [lesson.solutions | {name: cell.source for name, cell in lesson.written.items()}, others]


@lru_cache(1024)
def other_way(name: str, test: str) -> str:
    """As a student would hand it in, if the test cell has one."""
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(test if OTHER in test else "")):
            if isinstance(node, ast.FunctionDef) and node.name == OTHER:
                return str(ast.get_source_segment(test, node)).replace(OTHER, name)
            if (
                isinstance(node, ast.keyword)
                and node.arg == OTHER
                and isinstance(way := node.value, ast.Lambda)
            ):
                return f"def {name}({ast.unparse(way.args)}):\n    return {ast.unparse(way.body)}"
    return ""

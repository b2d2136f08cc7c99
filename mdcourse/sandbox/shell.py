"""A notebook's namespace and syntax, with no notebook. A statement that fails does not stop those below it."""

import ast
import builtins
import re
from typing import Any, NamedTuple

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from matplotlib import pyplot as plt

WRAPPING_MAGIC = re.compile(r"\A\s*%%(time|capture)\b.*")
IMPORTS = (ast.Import, ast.ImportFrom)
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
# For each statement: its first line; its error, if it failed; the names that it assigns to; and those it uses.
Outcome = tuple[str, str, list[str], list[str]]


class Statement(NamedTuple):
    node: ast.stmt
    file: str

    @property
    def binds(self) -> set[str]:
        return {self.node.name} if isinstance(self.node, DEFINITIONS) else _stored(self.node)

    @property
    def alters(self) -> set[str]:
        """The `np` of `np.mean = 0`."""
        if isinstance(self.node, DEFINITIONS):
            return set()
        targets = [
            node
            for node in ast.walk(self.node)
            if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        ]
        return {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}

    @property
    def uses(self) -> set[str]:
        names = {node.id for node in ast.walk(self.node) if isinstance(node, ast.Name)}
        return names - _stored(self.node) if isinstance(self.node, DEFINITIONS) else names


def _stored(tree: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
    return names


def _parts(node: ast.stmt) -> list[ast.stmt]:
    """`import a, b` as two statements, so that one package that we lack does not cost the other."""
    if isinstance(node, ast.Import):
        return [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
    return [node]


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {str(error)[:300]}"


class Shell(InteractiveShell):
    """Passes over the lines that make sense only in a notebook."""

    def system(self, command: str) -> None:
        pass

    def getoutput(self, *_: Any, **__: Any) -> SList:
        return SList()

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        return None if magic_name == "timeit" else super().run_line_magic(magic_name, line, _stack_depth + 1)

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        return None, "agg"

    def ask_exit(self) -> None:
        raise SystemExit

    def run_statements(self, source: str) -> list[Outcome]:
        try:
            statements = self._parse(source)
        except Exception as error:
            line = (getattr(error, "text", "") or "").strip()
            return [(line, _described(error), re.findall(r"^def\s+(\w+)", source, re.MULTILINE), [])]
        return self._run(statements)

    def run_essentials(self, name: str, sources: list[str]) -> list[Outcome]:
        """Run only what `name` rests on, and no assignment to a name that the student was given."""
        given = {*self.user_ns, *vars(builtins)}
        candidates = []
        for source in sources:
            try:
                candidates += self._parse(source)
            except Exception:
                continue
        candidates = [
            statement
            for statement in candidates
            if isinstance(statement.node, IMPORTS + DEFINITIONS)
            or isinstance(statement.node, ast.Assign | ast.AnnAssign)
            and not statement.binds & given
        ]
        needed, known = {name, "*"}, set[str]()
        while needed != known:
            known = set(needed)
            chosen = [statement for statement in candidates if statement.binds & known]
            needed.update(*(statement.uses for statement in chosen))
        return self._run(
            sorted(chosen, key=lambda each: (not isinstance(each.node, IMPORTS), name in each.binds))
        )

    def _parse(self, source: str) -> list[Statement]:
        python = self.transform_cell(WRAPPING_MAGIC.sub("", source))
        file = self.compile.cache(python)
        return [Statement(part, file) for node in ast.parse(python, "the cell").body for part in _parts(node)]

    def _run(self, statements: list[Statement]) -> list[Outcome]:
        outcomes = []
        for statement in statements:
            line, error_text = ast.unparse(statement.node).partition("\n")[0], ""
            try:
                exec(self.compile(ast.Module([statement.node], []), statement.file, "exec"), self.user_ns)
            except BaseException as error:
                error_text = _described(error)
            outcomes.append(
                (line, error_text, sorted(statement.binds | statement.alters), sorted(statement.uses))
            )
        plt.close("all")
        return outcomes

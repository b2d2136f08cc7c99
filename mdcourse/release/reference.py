"""The site's page for each public name of `mdlib`, from its docstring."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

MODULES = ["mdlib", "mdlib.datasets", "mdlib.plots", "mdlib.sklearn"]
# Longer than this, a signature has a line for each argument.
SIGNATURE_WIDTH = 80
DOCSTRING_MARKUP = re.compile(r'(`[^`]*`|^ {4}.*)|(\{"[^}]*\}|"[^"\s]*")|[*_$<\[]', re.MULTILINE)


def write_reference(folder: Path) -> None:
    """`index.md`, which lists every name, and a page for each function and class."""
    folder.mkdir()
    index, pages = ["# `mdlib` reference", "[The manual](../docs/mdlib.md) has examples."], []
    for module in map(import_module, MODULES):
        entries = []
        for name, member in _public(module).items():
            if callable(member):
                page = f"{module.__name__}.{name}"
                (folder / f"{page}.md").write_text("\n\n".join(_page(module, name, member)) + "\n", "utf-8")
                pages.append(f"{page.removeprefix('mdlib.')} <{page}>")
                entries.append(f"[`{name}`]({page}.md)\n: {_summary(member)}")
            else:
                entries.append(f"`{name}`\n: `{member!r}`")
        index += [f"## `{module.__name__}`", _docstring(module).split(" See docs/")[0], *entries]
    index.append("\n".join(["```{toctree}", ":hidden:", "", *pages, "```\n"]))
    (folder / "index.md").write_text("\n\n".join(index), "utf-8")


def _public(module: ModuleType) -> dict[str, Any]:
    own = [name for name, member in vars(module).items() if inspect.getmodule(member) is module]
    names = getattr(module, "__all__", [name for name in own if not name.startswith("_")])
    members = {name: getattr(module, name) for name in sorted(names, key=str.lower)}
    return {name: member for name, member in members.items() if not inspect.ismodule(member)}


def _page(module: ModuleType, name: str, member: Any) -> Iterator[str]:
    yield f"# `{name}`"
    yield f"```python\nfrom {module.__name__} import {name}\n\n{_declaration(name, member)}\n```"
    yield _docstring(member)
    methods = inspect.getmembers(member, _is_our_function) if inspect.isclass(member) else []
    for method_name, method in methods:
        if not method_name.startswith("_"):
            yield f"## `{method_name}`"
            yield f"```python\n{_declaration(method_name, method)}\n```"
            yield _docstring(method)
    yield f"Defined in `{member.__module__.replace('.', '/')}.py`. [All names](index.md)."


def _is_our_function(member: Any) -> bool:
    return inspect.isfunction(member) and member.__module__.startswith("mdlib.")


def _declaration(name: str, member: Any) -> str:
    """As the source has it: `inspect.signature` would spell out each of NumPy's types."""
    if inspect.isclass(member):
        if _is_our_function(member.__init__):
            return _declaration(name, member.__init__).removesuffix(" -> None")
        return re.sub(r'(?s)\s*""".*?"""\n?', "", inspect.getsource(member)).split("\n\n")[0].rstrip(":\n")
    (function,) = ast.parse(textwrap.dedent(inspect.getsource(member))).body
    assert isinstance(function, ast.FunctionDef)
    arguments = re.sub(r"^(self|cls)\b(, )?", "", ast.unparse(function.args)).replace("=", " = ")
    result = f" -> {ast.unparse(function.returns)}" if function.returns else ""
    if len(name + arguments + result) > SIGNATURE_WIDTH:
        arguments = "\n    " + re.sub(r", (?=[*\w]+: |\*,)", ",\n    ", arguments) + ",\n"
    return f"{name}({arguments}){result}"


def _docstring(member: Any) -> str:
    """As Markdown. Only backticks are markup in a docstring, and an indented block is shown as it is."""
    is_made_up = hasattr(member, "_fields") and member.__doc__.startswith(f"{member.__name__}(")
    text = "" if is_made_up else inspect.cleandoc(member.__doc__ or "")
    return DOCSTRING_MARKUP.sub(_as_markdown, text)


def _as_markdown(found: re.Match[str]) -> str:
    verbatim, string = found.groups()
    # As code, a string keeps the straight quotes that Python needs.
    return verbatim or (f"`{string}`" if string else rf"\{found[0]}")


def _summary(member: Any) -> str:
    if hasattr(member, "_fields") and not _docstring(member):
        return f"Parameters: {', '.join(f'`{field}`' for field in member._fields)}."
    return " ".join(_docstring(member).split("\n\n")[0].split())

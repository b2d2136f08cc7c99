"""What is left of an answer that a disguise does not easily change, less all that the lesson gave."""

import builtins
import keyword
import re
from functools import lru_cache
from typing import NamedTuple

from mdcourse.cells import SCHEME
from mdcourse.lesson import Lesson

TOKEN = re.compile(r'''#.*|"""[\s\S]*?"""|"[^"\n]*"|'[^'\n]*'|\.?[^\W\d]\w*|\d[\d.]*|\*\*|\S''')
WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")
MARKER = re.compile(rf"### (BEGIN|END) SOLUTION|{SCHEME[0]}|\*\*Model answer\.\*\*")
PYTHON = frozenset([*keyword.kwlist, *dir(builtins)])
QUOTED, LONG_REMARK, LONGEST = 6, 5, 20_000  # words, words, and characters


class Trace(NamedTuple):
    tokens: list[str]  # code with its own names made alike, or words
    remarks: frozenset[str] = frozenset()  # comments and texts that are too long to be alike by chance


def runs(tokens: list[str], length: int) -> list[tuple[str, ...]]:
    return list(zip(*(tokens[i:] for i in range(length))))


@lru_cache(4096)
def _quotable(text: str) -> frozenset[tuple[str, ...]]:
    return frozenset(runs(WORD.findall(text.casefold()), QUOTED))


def code_trace(answer: str, lesson: Lesson) -> Trace:
    lines = answer[:LONGEST].splitlines()
    known = PYTHON | {
        *re.findall(r"\w+", " ".join([lesson.setup, *(line for line in lines if line[:4] == "def ")])),
        *lesson.tests,
    }
    own = "\n".join(line for line in lines if line.strip() not in lesson.given_lines or '"""' in line)
    tokens, remarks = [], set()
    for token in TOKEN.findall(own):
        if token[0] in "#\"'":
            words = WORD.findall(token.casefold())
            if not token.startswith('"""'):
                tokens += ['""'] * (token[0] != "#")
                remarks |= {" ".join(words)} if len(words) >= LONG_REMARK else set()
        else:
            tokens.append("name" if token.isidentifier() and token not in known else token)
    return Trace(tokens, frozenset(own for own in remarks if not _is_given(own, lesson)))


def _is_given(remark: str, lesson: Lesson) -> bool:
    return any(remark in _plain(text) for text in lesson.given_text)


@lru_cache(4096)
def _plain(text: str) -> str:
    return " ".join(WORD.findall(text.casefold()))


def prose_trace(answer: str, lesson: Lesson) -> Trace:
    words = WORD.findall(answer[:LONGEST].partition(SCHEME[0])[0].casefold())
    own = runs(words, QUOTED)
    quoted = {run for text in lesson.given_text for run in _quotable(text).intersection(own)}
    skipped = {i + step for i, run in enumerate(own) if run in quoted for step in range(QUOTED)}
    return Trace([word for i, word in enumerate(words) if i not in skipped])

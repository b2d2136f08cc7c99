"""Which code the checks have passed, since the kernel started."""

import re
import time
from pathlib import Path
from typing import Any

from IPython.display import display

from mdcourse.intake.notebook import STAMP
from mdcourse.student.standing import stamp_of

FUNCTION = re.compile(r"^ ?def\s+(\w+)", re.MULTILINE)
ASSIGNED = re.compile(r"^(\w+)\s*=(?!=)", re.MULTILINE)


class History:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace, self.folder = namespace, Path.cwd()
        self.ran_at: dict[str, float] = {}  # by the stamp of each cell that has run
        self.passes: dict[str, list[str] | None] = {}  # by exercise: the stamps of its code, if that passed
        self.broken: set[str] = set()  # functions whose cell failed before it defined them
        self.last_run: dict[str, str] = {}  # by function: the stamp of the last cell that tried to define it
        self._functions: dict[str, tuple[Any, str]] = {}  # each with the text of its cell

    def after_cell(self, result: Any) -> None:
        if not result:
            return
        source = result.info.raw_cell
        self.ran_at[stamp_of(source)] = time.time()
        defined = FUNCTION.findall(source)
        self.last_run |= dict.fromkeys(defined, stamp_of(source))
        for name in defined + ASSIGNED.findall(source):
            function, before = self.namespace.get(name), self._functions.get(name, (None, ""))[0]
            if callable(function) and (result.success or function is not before):
                self._functions[name] = function, source
                self.broken.discard(name)
            elif name in defined:
                self.broken.add(name)

    def record_pass(self, name: str, exercises: set[str]) -> None:
        """Also in the check's output, unseen, so that the saved notebook tells which code its ✓ is for."""
        stamps = self.passes[name] = self.stamps_of(name, exercises)
        display({"text/html": "", "text/plain": ""}, metadata={STAMP: stamps}, raw=True)

    def stamps_of(self, name: str, exercises: set[str]) -> list[str]:
        """Of the answer's cell, and of its helpers' cells. Another exercise is judged apart."""
        sources = [self._functions[name][1]] if name in self._functions else []
        for source in sources:
            words = sorted(set(re.findall(r"(?<![\w.])\w+(?=\()", source)) - exercises)
            helpers = (self._functions[word][1] for word in words if word in self._functions)
            sources.extend(helper for helper in helpers if helper not in sources)
        return list(map(stamp_of, sources))


# None in a solution notebook, and in the grader.
current: History | None = None

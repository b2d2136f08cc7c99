"""What a student's kernel does beyond running cells. The build makes each set-up cell call `begin`."""

import re
from functools import partial
from typing import Any

from IPython import get_ipython
from IPython.core.interactiveshell import InteractiveShell

from mdcourse.checking.verdicts import wrapped
from mdcourse.prediction import ASKS, REVEALS, Guess
from mdcourse.student import history
from mdcourse.student.skipped import advise


def begin() -> None:
    """It does nothing a second time, nor where there is no kernel, as in the grader."""
    shell = get_ipython()
    if not hasattr(shell, "kernel") or history.current:
        return
    history.current = history.History(shell.user_ns)
    guesses = Guesses(shell)
    shell.events.register("post_run_cell", history.current.after_cell)
    shell.events.register("post_run_cell", partial(advise, history.current.folder))
    shell.events.register("pre_run_cell", guesses.before_cell)
    shell.events.register("post_run_cell", guesses.after_cell)
    _go_on_after_errors(getattr(shell.kernel, "shell_handlers", {}))


def _go_on_after_errors(handlers: dict[str, Any]) -> None:
    """For the cells that a student adds. The lesson's own are tagged to the same effect."""
    if not (execute := handlers.get("execute_request")):
        return

    def execute_request(stream: Any, identities: Any, message: dict[str, Any]) -> Any:
        message["content"]["stop_on_error"] = False
        return execute(stream, identities, message)

    handlers["execute_request"] = execute_request


class Guesses:
    """Gives each `with guess:` its own guess: a blank one, if its prediction's cell failed or was passed over."""

    def __init__(self, shell: InteractiveShell) -> None:
        self._names = shell.user_ns
        self._unused: Guess | None = None
        self._by_cell: dict[str, Guess] = {}

    def before_cell(self, cell: Any) -> None:
        if REVEALS.search(cell.raw_cell):
            # Where cells have no ids, their text must do, and a student may have changed its numbers.
            key = cell.cell_id or re.sub(r"[\d.]", "", cell.raw_cell)
            self._names["guess"] = self._by_cell[key] = self._unused or self._by_cell.get(key, Guess())
            self._unused = None

    def after_cell(self, result: Any) -> None:
        if not (result and ASKS.search(result.info.raw_cell)):
            return
        if not result.success:
            self._unused = Guess()
            print('○ No guess was taken. It goes between two quotes, as in "my guess".')
        elif isinstance(guess := self._names.get("guess"), Guess):
            self._unused = guess
            print(wrapped(_reply(guess)))


def _reply(guess: Guess) -> str:
    if guess.choice:
        return f"You guess “{guess.choice}”. Now run on, and see."
    if guess.text:
        return f"○ “{guess.text}” does not pick out one option. Type one of: {' | '.join(guess.among)}"
    return "○ No guess yet. The result below stays folded until you make one."

"""How a check says no. It must raise, because nbgrader gives full marks to a cell that does not."""


class CheckFailed(Exception):
    """The answer is wrong. `diagnosis` says why in a sentence or two; `details` shows the evidence."""

    symbol = "✗"

    def __init__(self, name: str, diagnosis: str, details: str = "") -> None:
        super().__init__(f"{self.symbol} {name}: {diagnosis}" + (f"\n\n{details}" if details else ""))
        self.diagnosis, self.details = diagnosis, details

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback through our frames."""
        return str(self).splitlines()


class KnownMistake(CheckFailed):
    """The diagnosis is one of the exercise's own messages, so it says nothing of the case that failed."""


class CodeFailed(CheckFailed):
    """The answer raised an error, so there is no result to judge."""


class NotAttempted(CheckFailed):
    symbol = "○"

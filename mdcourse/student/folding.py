"""Holding back all that a block of code prints and draws, to show it under one closed heading."""

import base64
import contextlib
import html
import io
import re
from collections.abc import Iterator
from typing import Any

from IPython import get_ipython
from IPython.core.displaypub import DisplayPublisher
from IPython.display import display
from matplotlib import pyplot as plt


class _Collector(DisplayPublisher):
    """Keeps printing and displays in their order, as HTML."""

    def __init__(self) -> None:
        super().__init__()
        self.printed, self.parts = io.StringIO(), list[str]()

    def publish(self, data: dict[str, Any], metadata: Any = None, *_: Any, **__: Any) -> None:
        self.take_printed()
        if picture := data.get("image/png"):
            encoded = base64.b64encode(picture).decode() if isinstance(picture, bytes) else picture
            width = (metadata or {}).get("image/png", {}).get("width", "")
            address = f"data:image/png;base64,{encoded.strip()}"
            self.parts.append(f'<p><img alt="The figure" width="{width}" src="{address}"></p>')
        else:
            self.parts.append(data.get("text/html") or _verbatim(data.get("text/plain", "")))

    def take_printed(self) -> None:
        # A progress line writes over itself.
        if text := re.sub(r"(?m)^.*\r", "", self.printed.getvalue()).rstrip():
            self.parts.append(_verbatim(text))
        self.printed.seek(0)
        self.printed.truncate()


def _verbatim(text: str) -> str:
    return f'<pre style="margin: 1em 0">{html.escape(text)}</pre>'


@contextlib.contextmanager
def folded(heading: str) -> Iterator[None]:
    """Outside IPython nothing can be folded, so nothing is."""
    if not (shell := get_ipython()):
        yield
        return
    collector, publisher = _Collector(), shell.display_pub
    shell.display_pub = collector
    try:
        with contextlib.redirect_stdout(collector.printed), contextlib.redirect_stderr(collector.printed):
            yield
            # The notebook would show it when the cell ends, outside the fold.
            if plt.get_fignums():
                plt.show()
    finally:
        shell.display_pub = publisher
        collector.take_printed()
        page = f"<details><summary>{html.escape(heading)}</summary>{''.join(collector.parts)}</details>"
        display({"text/html": page, "text/plain": heading}, raw=True)

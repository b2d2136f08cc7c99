"""A progress line for long runs. Set the environment variable MDLIB_PROGRESS=0 to silence it."""

import os
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")

QUIET_SECONDS = 3.0
REFRESH_SECONDS = 0.5


def progress(items: Iterable[T], label: str) -> Iterator[T]:
    """Yield `items`, counting them once they have taken more than a few seconds."""
    # A notebook tints standard error pink, which looks like a failure.
    stream = sys.stdout if type(sys.stderr).__module__.startswith("ipykernel") else sys.stderr
    total = f" of {len(items):,}" if isinstance(items, Sized) else ""
    started = time.monotonic()
    next_report, has_reported = started + QUIET_SECONDS, False
    try:
        for count, item in enumerate(items, start=1):
            if time.monotonic() >= next_report and os.environ.get("MDLIB_PROGRESS") != "0":
                print(f"\r{label} {count:,}{total}", end="", file=stream, flush=True)
                next_report, has_reported = time.monotonic() + REFRESH_SECONDS, True
            yield item
    finally:
        # The line stays: a notebook shows an erased one as an empty bar.
        if has_reported:
            print(f"\r{label} {count:,}{total}, in {time.monotonic() - started:.0f} s", file=stream)

"""One student's process: run the cells that are sent, and call their functions on the inputs that are sent.

Expected values never come here, and no verdict is reached here. So nothing that a student's code does to this
process can turn a wrong result into a right one.
"""

import json
import pickle
from io import BufferedRWPair
from typing import Any, NoReturn

from mdcourse.checking import Case, CheckFailed, Exercise
from mdcourse.checking.calling import results_of
from mdcourse.sandbox.shell import Shell
from mdcourse.sandbox.wire import pack


def call(shell: Shell, name: str, may_use_mdlib: bool, inputs: dict[str, Any], calls: int | None) -> Any:
    exercise, case = Exercise(name, mistakes=[], may_use_mdlib=may_use_mdlib), Case(expect=None, **inputs)
    try:
        results = results_of(exercise, shell.user_ns.get(name), case, calls)
    except CheckFailed as failure:
        return {"failure": type(failure).__name__, "diagnosis": failure.diagnosis, "details": failure.details}
    # Many calls' results travel as one array, if they make one.
    return {"results": pack(results if calls else tuple(results))}


def reply(stream: BufferedRWPair, message: Any) -> None:
    stream.write(json.dumps(message).encode() + b"\n")
    stream.flush()


def serve(shell: Shell, stream: BufferedRWPair) -> NoReturn:
    actions: dict[str, Any] = {"cell": Shell.run_statements, "essentials": Shell.run_essentials, "call": call}
    while True:
        action, *arguments = pickle.load(stream)
        reply(stream, actions[action](shell, *arguments))

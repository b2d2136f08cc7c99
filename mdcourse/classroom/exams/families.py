"""The class's own families, in families/NAME.py. Students never get them."""

import re
import runpy
import traceback
from pathlib import Path

from mdcourse.bank import Model
from mdcourse.bank.problems import Families
from mdcourse.bank.proof import prove
from mdcourse.classroom.folder import FAMILIES, ClassFolder
from mdcourse.errors import CourseError


def own_families(folder: ClassFolder, wanted: list[str]) -> Families:
    """Each is proved sound. If any are `wanted`, the rest are not read."""
    paths = sorted(folder.root.glob(f"{FAMILIES}/[!._]*.py"))
    return {path.stem: _models_in(path) for path in paths if not wanted or path.stem in wanted}


def _models_in(path: Path) -> list[Model]:
    where = ""
    try:
        models = runpy.run_path(str(path)).get("MODELS")
        if not (isinstance(models, list) and models and all(isinstance(model, Model) for model in models)):
            raise CourseError("It must set MODELS to a list of `Model`s.")
        names = [model.name for model in models]
        if len(set(names)) < len(names) or not all(
            re.fullmatch(r"[\w-]{1,40}", name) for name in [path.stem, *names]
        ):
            raise CourseError(
                "Name the file, and each model differently, with up to 40 letters, digits, _ or -."
            )
        for model in models:
            where = f", in the model {model.name}"
            prove(model)
    except CourseError as error:
        raise CourseError(f"{path} has a fault{where}: {error}") from None
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        where += f", at line {lines[-1]}" if lines else ""
        raise CourseError(f"{path} has a fault{where}: {type(error).__name__}: {error}") from None
    return models

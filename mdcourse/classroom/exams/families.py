"""The class's own families, in families/NAME.py. Students never get them."""

import re
import runpy
import traceback
from pathlib import Path

from mdcourse.bank import Model
from mdcourse.bank.problems import Families, bundled_families
from mdcourse.bank.proof import prove
from mdcourse.bank.template import STORY
from mdcourse.classroom.folder import FAMILIES, ClassFolder
from mdcourse.errors import CourseError


def own_names(folder: ClassFolder) -> list[str]:
    return sorted(path.stem for path in folder.root.glob(f"{FAMILIES}/[!._]*.py"))


def families_for(folder: ClassFolder, wanted: list[str]) -> Families:
    """The class's own are proved sound. One is set only by name, since it may be meant for a later exam."""
    public, own = bundled_families(), own_names(folder)
    if strangers := sorted({*wanted} - {*public, *own}):
        raise CourseError(
            f"There is no family {strangers[0]!r}. The families are {', '.join([*own, *public])}."
        )
    return {
        name: _models_in(folder.root / FAMILIES / f"{name}.py") if name in own else public[name]
        for name in wanted
    } or public


def secret_among(bank: Families, own: set[str]) -> set[str]:
    """A family is not, if it still has the example's story."""
    return {
        name
        for name in own & bank.keys()
        if all(model.story.setting != STORY.setting for model in bank[name])
    }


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

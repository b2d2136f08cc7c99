"""Predict, then run: an experiment's output stays folded until the student has guessed."""

import ast
import re
from collections.abc import Sequence
from contextlib import ExitStack
from difflib import get_close_matches

# How the two cells of a prediction are known, even with a slip in them.
ASKS = re.compile(r"^guess *= *predict\(", re.MULTILINE)
REVEALS = re.compile(r"^ *with guess\b", re.MULTILINE)
WORD = re.compile(r"(?:(?<!\w)-)?\d*\.?\d+|[^\W\d_]+|[<>=±]")
FILLERS = {"about", "around", "roughly", "near", "the", "it", "is", "will", "be", "i", "think", "percent"}


class Guess:
    """`choice` is the option that the `text` stands for, or the text if there are no options, or else empty."""

    def __init__(self, text: str = "", among: Sequence[str] = ()) -> None:
        self.text, self.among = text.strip(), list(among)
        self.choice = _option_meant(self.text, self.among) if among else self.text
        self._folding = ExitStack()

    def __enter__(self) -> None:
        if not self.choice:
            from mdcourse.student.folding import (
                folded,
            )  # it loads IPython, which reading a guess does not need

            self._folding.enter_context(
                folded("Make your guess first, and run this cell again. Or click here to look.")
            )

    def __exit__(self, *_: object) -> None:
        self._folding.close()


def predict(guess: object = "", among: Sequence[object] = ()) -> Guess:
    return Guess(str(guess), [str(option) for option in among])


def written_in(source: str) -> Guess | None:
    """The guess of a cell that holds `guess = predict(…)` with literal arguments, and nothing else."""
    try:
        match ast.parse(source).body:
            case [ast.Assign(value=ast.Call(args=arguments, keywords=keywords))]:
                named = {str(own.arg): ast.literal_eval(own.value) for own in keywords}
                return predict(*map(ast.literal_eval, arguments), **named)
    except (SyntaxError, ValueError, TypeError):
        pass
    return None


def _words(text: str) -> list[str]:
    text = re.sub(r"(?<=\d)[, ](?=\d{3}\b)", "", text.casefold().replace("−", "-"))
    words = WORD.findall(re.sub(r"(?<=\d),(?=\d)", ".", text))
    return [f"{float(word):.12g}" if word[-1].isdecimal() else word for word in words if word not in FILLERS]


def _option_meant(text: str, options: list[str]) -> str:
    """The only one that has the same words; or else all of them, and more; or else nearly their spelling."""
    if text in options:
        return text
    if not (typed := _words(text)):
        return ""
    words = {option: _words(option) for option in options}
    vocabulary = [word for own in words.values() for word in own if word.isalpha()]
    respelt = [next(iter(get_close_matches(word, vocabulary, 1, 0.8)), word) for word in typed]
    for wanted in (typed, respelt):
        found = [option for option in options if words[option] == wanted]
        found = found or [option for option in options if set(wanted) <= set(words[option])]
        if found:
            return found[0] if len(found) == 1 else ""
    return ""

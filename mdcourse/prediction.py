"""Predict, then run: an experiment's output stays folded until the student has guessed."""

from collections.abc import Sequence


class Guess:
    def __init__(self, text: str) -> None:
        self.text = text

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        pass


def predict(guess: str, among: Sequence[str] = ()) -> Guess:
    return Guess(guess)

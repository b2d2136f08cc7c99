"""The bank of problems, for practice and for exams. A family is written with these names: see docs/exams.md."""

from mdcourse.bank.model import Model, Step, Story
from mdcourse.bank.parameters import Location, Rate, Scale, Share

__all__ = ["Location", "Model", "Rate", "Scale", "Share", "Step", "Story"]

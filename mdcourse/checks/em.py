"""Checks for 05_em."""

from mdcourse.checking import Checks

check = Checks(__file__)

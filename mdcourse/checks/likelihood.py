"""Checks for 04_likelihood."""

from mdcourse.checking import Checks

check = Checks(__file__)

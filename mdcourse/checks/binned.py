"""Checks for 12_binned."""

from mdcourse.checking import Checks

check = Checks(__file__)

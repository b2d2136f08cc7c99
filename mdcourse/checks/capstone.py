"""Checks for 13_capstone."""

from mdcourse.checking import Checks

check = Checks(__file__)

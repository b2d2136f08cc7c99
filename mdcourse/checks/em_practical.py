"""Checks for 05_em_practical."""

from mdcourse.checking import Checks

check = Checks(__file__)

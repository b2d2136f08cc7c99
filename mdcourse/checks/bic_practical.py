"""Checks for 08_bic_practical."""

from mdcourse.checking import Checks

check = Checks(__file__)

"""Checks for 11_mnar."""

from mdcourse.checking import Checks

check = Checks(__file__)

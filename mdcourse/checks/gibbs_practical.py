"""Checks for 07_gibbs_practical."""

from mdcourse.checking import Checks

check = Checks(__file__)

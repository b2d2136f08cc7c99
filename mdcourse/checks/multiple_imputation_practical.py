"""Checks for 10_multiple_imputation_practical."""

from mdcourse.checking import Checks

check = Checks(__file__)

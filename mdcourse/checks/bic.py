"""Checks for 08_bic."""

from mdcourse.checking import Checks

check = Checks(__file__)

"""Checks for 06_sem."""

from mdcourse.checking import Checks

check = Checks(__file__)

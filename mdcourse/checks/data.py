"""Checks for 01_data."""

from mdcourse.checking import Checks

check = Checks(__file__)

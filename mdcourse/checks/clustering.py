"""Checks for 09_clustering."""

from mdcourse.checking import Checks

check = Checks(__file__)

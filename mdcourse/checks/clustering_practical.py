"""Checks for 09_clustering_practical."""

from mdcourse.checking import Checks

check = Checks(__file__)

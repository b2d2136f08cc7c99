"""Checks for 06_sem_practical."""

from mdcourse.checking import Checks

check = Checks(__file__)

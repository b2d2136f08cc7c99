"""A class, all term: downloads → attempts → results → hand marks → grades, feedback and reports.

Attempts, rosters, hand marks and the instructor's decisions are kept for ever. All else is derived from them.
"""

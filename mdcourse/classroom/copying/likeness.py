"""Who matches whom, and on what evidence. benchmarks/copying.py measures how often it is wrong."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist, cpdist
from scipy import sparse

from mdcourse.classroom.copying.published import solutions_of
from mdcourse.classroom.copying.traces import MARKER, Trace, code_trace, prose_trace, runs
from mdcourse.lesson import Lesson

RUN = 6  # tokens in a row
# Right answers this short are alike by nature, so only what goes beyond counts.
FREE_TOKENS, FEWEST_WORDS = 20, 25
SAME_CODE, LEAST_CODE = 0.85, 60
MOST_WITH_AN_ODDITY = 5


class Bar(NamedTuple):
    """Any one of these is enough."""

    code: float  # the share of the long code that is the same
    prose: float  # the share of one written answer's words that are the same, in the same order
    oddities: int


# Classmates have read the same hints and been to the same lectures. Nobody honest has read the solution.
CLASSMATE, SOLUTION = Bar(0.7, 0.8, 3), Bar(0.4, 0.7, 2)


class Handed(NamedTuple):
    lesson: Lesson
    answers: dict[str, str]
    wrong: frozenset[str] = frozenset()  # the exercises that fail in a way that nobody foresaw


class Match(NamedTuple):
    who: int
    other: int | None  # None for the solution
    strength: float  # 1 is just enough
    reasons: list[str]
    parts: list[str]  # the most telling first
    source: dict[str, str]  # the other's answers


def _incidence(features: Sequence[Iterable[Hashable]]) -> sparse.csr_array:
    columns: dict[Hashable, int] = {}
    rows = [[columns.setdefault(feature, len(columns)) for feature in set(own)] for own in features]
    places = np.fromiter((column for row in rows for column in row), int)
    return sparse.csr_array(
        (np.ones(len(places), "f4"), places, np.cumsum([0, *map(len, rows)])), (len(rows), len(columns))
    )


class Comparison:
    """Of each work with each; or, if `partners` is given, of each of the first ones with the work at that place.

    Among classmates, what many have weighs less. Not so beside the solution, which many may have copied.
    """

    def __init__(
        self, works: list[Handed], traces: list[dict[str, Trace]], partners: list[int] | None = None
    ) -> None:
        lesson = self._lesson = works[0].lesson
        self._partners, self._bar = partners, CLASSMATE if partners is None else SOLUTION
        none = self._paired(np.minimum, np.zeros(len(works), "f4"))
        self._same, self._odd, length = dict[str, np.ndarray](), dict[str, np.ndarray](), none.copy()
        for name in lesson.tests:
            own = [each[name] for each in traces]
            beyond = self._paired(
                np.minimum, np.array([max(len(t.tokens) - FREE_TOKENS, 0) for t in own], "f4")
            )
            self._same[name], length = beyond * (self._code_likeness(own) >= SAME_CODE), length + beyond
            self._odd[name] = self._oddities(own, [name in work.wrong for work in works])
        self._prose = {
            name: self._prose_likeness([each[name].tokens for each in traces]) for name in lesson.written
        }
        same, self._n_odd = sum(self._same.values(), none), sum(self._odd.values(), none)
        self._share, words = (
            same * (same >= LEAST_CODE) / length.clip(1),
            np.max([none, *self._prose.values()], axis=0),
        )
        self.strength = np.max(
            [own / bar for own, bar in zip((self._share, words, self._n_odd), self._bar)], axis=0
        )

    def _paired(self, combine: np.ufunc, values: np.ndarray) -> np.ndarray:
        if self._partners is None:
            return combine.outer(values, values)
        return combine(values[: len(self._partners)], values[self._partners])

    def _shared(self, weighted: sparse.csr_array, has: sparse.csr_array) -> np.ndarray:
        if self._partners is None:
            return (weighted @ has.T).toarray()
        return (weighted[: len(self._partners)] * has[self._partners]).sum(axis=1)

    def _code_likeness(self, traces: list[Trace]) -> np.ndarray:
        has = _incidence([runs(trace.tokens, RUN) for trace in traces])
        weighted = has if self._partners else has * (1 / np.maximum(has.sum(axis=0) - 1, 1) ** 2)
        return 2 * self._shared(weighted, has) / self._paired(np.add, weighted.sum(axis=1)).clip(1e-12)

    def _oddities(self, traces: list[Trace], is_wrong: list[bool]) -> np.ndarray:
        slips = (
            [tuple(own.tokens)] * (wrong and len(own.tokens) > FREE_TOKENS)
            for own, wrong in zip(traces, is_wrong)
        )
        has = _incidence([[*trace.remarks, *slip] for trace, slip in zip(traces, slips)])
        return self._shared(has if self._partners else has * (has.sum(axis=0) <= MOST_WITH_AN_ODDITY), has)

    def _prose_likeness(self, words: list[list[str]]) -> np.ndarray:
        compare, others = (cpdist, [words[i] for i in self._partners]) if self._partners else (cdist, words)
        likeness = compare(words[: len(others)], others, scorer=Indel.normalized_similarity)
        return likeness * self._paired(np.logical_and, np.array([len(own) >= FEWEST_WORDS for own in words]))

    def evidence(self, *pair: int) -> tuple[list[str], list[str]]:
        """The reasons, and the parts that show them."""
        prose = {name: own[pair] for name, own in self._prose.items() if own[pair] >= self._bar.prose}
        reasons = [
            f"{own:.0%} of the words of “{self._lesson.title(name)}” are the same"
            for name, own in prose.items()
        ]
        if share := self._share[pair]:
            reasons.append(f"{share:.0%} of the longer code is the same, but for names and layout")
        if count := int(self._n_odd[pair]):
            what = "comments or unusual mistakes are" if count > 1 else "comment or unusual mistake is"
            reasons.append(f"{count} long {what} the same")
        weights = {
            name: same[pair] + FREE_TOKENS * self._odd[name][pair] for name, same in self._same.items()
        }
        return reasons, [*prose, *sorted(filter(weights.get, weights), key=lambda name: -weights[name])]


def _traces(work: Handed) -> dict[str, Trace]:
    return {
        name: (code_trace if name in work.lesson.tests else prose_trace)(answer, work.lesson)
        for name, answer in work.answers.items()
    }


def _nearest_solution(
    own: dict[str, Trace], published: list[tuple[Handed, dict[str, Trace]]]
) -> tuple[dict[str, str], dict[str, Trace]]:
    """Its answers and their traces. A copier may take one way for one exercise, and another for the next."""
    answers, traces = {}, dict[str, Trace]()
    for work, theirs in published:
        for name, trace in theirs.items():
            if name not in traces or _likeness(own[name], trace) > _likeness(own[name], traces[name]):
                answers[name], traces[name] = work.answers[name], trace
    return answers, traces


def _likeness(one: Trace, other: Trace) -> float:
    return Indel.normalized_similarity(one.tokens, other.tokens)


def matches(works: list[Handed]) -> list[Match]:
    """At most one for each work: with the solution, or else with the classmate who is nearest. The strongest first."""
    if not works:
        return []
    published = {
        lesson: [(own := Handed(lesson, answers), _traces(own)) for answers in solutions_of(lesson)]
        for lesson in {work.lesson for work in works}
    }
    traces, found = list(map(_traces, works)), dict[int, Match]()
    sources, theirs = zip(
        *(_nearest_solution(own, published[work.lesson]) for work, own in zip(works, traces))
    )
    everything = [*works, *(Handed(work.lesson, source) for work, source in zip(works, sources))]
    beside = Comparison(everything, [*traces, *theirs], list(range(len(works), len(everything))))
    for i, work in enumerate(works):
        marked = [name for name, answer in work.answers.items() if MARKER.search(answer)]
        if marked or beside.strength[i] >= 1:
            reasons, parts = beside.evidence(i)
            reasons = ["it holds the solution's own markers"] * bool(marked) + reasons
            found[i] = Match(
                i,
                None,
                float(beside.strength[i]) + len(marked),
                reasons,
                [*dict.fromkeys(parts + marked)],
                sources[i],
            )
    among, from_solution = Comparison(works, traces), set(found)
    np.fill_diagonal(among.strength, 0)
    for i, j in enumerate(map(int, among.strength.argmax(axis=1))):
        is_listed = i in from_solution or j in found and found[j].other == i
        if among.strength[i, j] >= 1 and not is_listed:
            found[i] = Match(i, j, float(among.strength[i, j]), *among.evidence(i, j), works[j].answers)
    return sorted(found.values(), key=lambda match: -match.strength)

"""A finite rule in words that a person can apply."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import groupby

from exactrisk.exact.printing import counted, is_short, listed
from exactrisk.numbers.number import Number, brief_number, term_of
from exactrisk.solvers.finite.arithmetic import share
from exactrisk.solvers.finite.spaces.base import ABOVE, BELOW, TIED
from exactrisk.solvers.finite.spaces.totals import TotalSpace
from exactrisk.solvers.finite.spaces.types import Types
from exactrisk.solvers.finite.treatments import Threshold, Treatment, TreatmentTable
from exactrisk.terms.text import term_text

_SHOWN = 12  # labels or clauses, unless all are asked for
_SHOWN_OUTCOMES = 40
_FEW_RUNS = 5
_LONG_RUN = 6


class Wording:
    """The words for a rule. Of two actions only the first is named: the second is the rest."""

    def __init__(self, rule: TreatmentTable, in_full: bool) -> None:
        self.rule, self.space, self.in_full = rule, rule.space, in_full
        problem, outcomes = rule.problem, rule.space.outcomes
        self.is_binary = problem.actions == 2
        self.names_laws = problem.actions == len(problem.laws)
        has_two_numbers = len(outcomes) == 2 and not any(isinstance(x, str) for x in outcomes)
        self.is_by_total = problem.n > 1 and (
            isinstance(self.space, TotalSpace)
            or (isinstance(self.space, Types) and has_two_numbers)
        )

    def text(self, pattern: Callable[[], TreatmentTable | None]) -> str:
        """The rule in words. `pattern` may give a ratio rule on its space that is nearly alike."""
        rule = self.rule
        treatments = [rule.treatments[choice] for choice in set(rule.choices)]
        if all(each == treatments[0] for each in treatments) and not treatments[0].counts:
            return self._always(treatments[0])
        if not self._is_best_listed():
            if rule.threshold:
                return self._by_threshold(rule, rule.threshold)
            if text := self._by_exceptions(pattern()):
                return text
        return self._by_list()

    def _is_best_listed(self) -> bool:
        if self.rule.problem.n > 1:
            return self.is_by_total or self.space.size <= _SHOWN
        runs = sum(1 for _ in groupby(self.rule.choices))
        return self.in_full or self.space.size <= _SHOWN_OUTCOMES or runs <= _FEW_RUNS

    def _always(self, treatment: Treatment) -> str:
        if treatment.is_sure:
            return f"always {self._act(*treatment.shares)}"
        return f"{self._mixture(treatment)}, whatever is observed"

    def _by_list(self) -> str:
        groups: dict[int, list[int]] = {}
        for index, choice in enumerate(self.rule.choices):
            groups.setdefault(choice, []).append(index)
        sure: dict[int, list[int]] = {}
        mixed = []
        for choice, indices in groups.items():
            treatment = self.rule.treatments[choice]
            if treatment.is_sure:
                sure.setdefault(next(iter(treatment.shares)), []).extend(indices)
            else:
                mixed.append((treatment, indices))
        spoken = [action for action in sorted(sure) if action == 0 or not self.is_binary]
        clauses = [f"{self._act(a)} {self._where(sorted(sure[a]), True)}" for a in spoken]
        if not self.is_binary:
            clauses += [f"{self._where(where)} {self._mixture(how)}" for how, where in mixed]
            return "; ".join(self._some(clauses))
        clauses += [self._first_action(how, where) for how, where in mixed]
        return ("" if spoken else f"{self._act(0)} ") + ", and ".join(self._some(clauses))

    def _by_threshold(self, rule: TreatmentTable, threshold: Threshold) -> str:
        a, b = threshold.a, threshold.b
        first = ABOVE if 0 in rule.treatments[ABOVE].shares else BELOW
        relation = ">" if (first == ABOVE) != (a < 0 or b < 0) else "<"
        tie = rule.treatments[TIED].shares.get(0, Fraction(0))
        if a == 0 or b == 0 or (a < 0) != (b < 0):
            return self._by_list()  # the rule depends only on which densities are 0
        level = share(b, a)
        if (
            self.in_full
            or not isinstance(level, Fraction)
            or is_short(level)
            or TIED not in rule.choices
        ):
            bound = self._number(level)
        else:
            bound = f"its value {self._where([rule.choices.index(TIED)])}"
        if tie == 1:
            return f"{self._act(0)} where f1/f2 {relation}= {bound}"
        text = f"{self._act(0)} where f1/f2 {relation} {bound}"
        return text if tie == 0 else f"{text}, and at equality with probability {self._number(tie)}"

    def _by_exceptions(self, pattern: TreatmentTable | None) -> str | None:
        if pattern is None or pattern.threshold is None:
            return None
        rule, threshold = self.rule, pattern.threshold
        pairs = list(zip(rule.choices, pattern.choices, strict=True))
        unlike = {(x, y) for x, y in set(pairs) if rule.treatments[x] != pattern.treatments[y]}
        groups: dict[int, list[int]] = {}
        for index, pair in enumerate(pairs):
            if pair in unlike:
                groups.setdefault(pair[0], []).append(index)
        clauses = []
        for choice, indices in sorted(groups.items()):
            treatment = rule.treatments[choice]
            if treatment.is_sure:
                clauses.append(f"{self._act(*treatment.shares)} {self._where(indices, True)}")
            else:
                clauses.append(f"{self._act(0)} only {self._first_action(treatment, indices)}")
        usual = self._by_threshold(pattern, threshold)
        return f"{usual}; but {'; '.join(self._some(clauses))}" if clauses else usual

    def _first_action(self, treatment: Treatment, indices: Sequence[int]) -> str:
        if treatment.counts is None:
            return f"{self._where(indices)} with probability {self._number(treatment.shares[0])}"
        first, whole = (
            self._number(count) for count in (treatment.counts[0], sum(treatment.counts))
        )
        samples = f"the first {first} in dictionary order of the {whole} samples"
        return f"on {samples} {self._where(indices).replace('when', 'where', 1)}"

    def _mixture(self, treatment: Treatment) -> str:
        if treatment.counts is None:
            shares = treatment.shares.items()
            return listed([f"{self._act(a)} with probability {self._number(p)}" for a, p in shares])
        counts = [(action, count) for action, count in enumerate(treatment.counts) if count]
        turns = ", then ".join(f"{self._act(a)} on {self._number(count)}" for a, count in counts)
        return f"go through the samples in dictionary order and {turns}"

    def _act(self, action: int) -> str:
        return f"decide F{action + 1}" if self.names_laws else f"take action {action + 1}"

    def _where(self, indices: Sequence[int], as_set: bool = False) -> str:
        if self.is_by_total:
            return f"when {listed(self._some(self._spans(indices)), 'or')}"
        if self.rule.problem.n > 1:
            labels = self._labels(indices, _SHOWN)
            return f"when {self.space.subject} is {listed(labels, 'or')}"
        if len(indices) == 1 and not as_set:
            return f"on {self.space.label(indices[0])}"
        return f"on {{{', '.join(self._outcomes(indices))}}}"

    def _labels(self, indices: Sequence[int], most: int) -> list[str]:
        shown = indices if self.in_full else indices[:most]
        hidden = len(indices) - len(shown)
        return [*map(self.space.label, shown), *[f"{hidden:,} more"] * (hidden > 0)]

    def _outcomes(self, indices: Sequence[int]) -> list[str]:
        """A long run of whole numbers is given by its ends."""
        runs = _runs(indices)
        if self.in_full or len(runs) > _FEW_RUNS or not TotalSpace.can_hold(self.space.laws):
            return self._labels(indices, _SHOWN_OUTCOMES)
        label = self.space.label
        return [
            f"{label(run[0])}, ..., {label(run[-1])}"
            if len(run) >= _LONG_RUN
            else ", ".join(map(label, run))
            for run in runs
        ]

    def _spans(self, indices: Sequence[int]) -> list[str]:
        """Runs of neighbouring totals, as conditions."""
        sums, spans = self.space.sums, []
        ends = sorted((sums[0], sums[-1]))
        for run in _runs(indices):
            totals = [sums[index] for index in run]
            low, high = (brief_number(total) for total in (min(totals), max(totals)))
            if low == high:
                spans.append(f"total = {low}")
            elif min(totals) == ends[0]:
                spans.append(f"total <= {high}")
            else:
                spans.append(
                    f"total >= {low}" if max(totals) == ends[1] else f"{low} <= total <= {high}"
                )
        return spans

    def _some(self, parts: list[str]) -> list[str]:
        if self.in_full or len(parts) <= _SHOWN:
            return parts
        return [*parts[:_SHOWN], counted(len(parts) - _SHOWN, "more case")]

    def _number(self, value: Number | int) -> str:
        return term_text(term_of(value)) if self.in_full else brief_number(value)


def _runs(indices: Sequence[int]) -> list[list[int]]:
    runs = groupby(enumerate(indices), key=lambda pair: pair[1] - pair[0])
    return [[index for _, index in run] for _, run in runs]

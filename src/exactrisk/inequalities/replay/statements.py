"""The checker's word on what the search has found: a certificate, no rule for it, or a refusal."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from exactrisk.algebra.effort import spending
from exactrisk.algebra.polynomials import NoForm
from exactrisk.exact.budget import deadline, time_limit
from exactrisk.exact.errors import Inconsistent, InputError, OutOfTime, Undecided
from exactrisk.exact.evidence import Basis, Evidence, rests_on
from exactrisk.exact.truth import Truth
from exactrisk.functions.catalogue import side_condition
from exactrisk.inequalities.decision import Argument, decide, regions_of
from exactrisk.inequalities.replay.findings import TACTICS, require_no_floor
from exactrisk.inequalities.replay.grounds import Beyond, Gap, Ground, assumed, caught
from exactrisk.inequalities.saved import RangeProof
from exactrisk.inequalities.search import everywhere
from exactrisk.kernel.check import Rejected
from exactrisk.kernel.ranges.check import Obligation, check
from exactrisk.kernel.ranges.judgements import HOLDS, Judgement, SignFact
from exactrisk.kernel.ranges.premises import Unlisted
from exactrisk.kernel.signs import ANY
from exactrisk.terms.term import Term, subterms

MOST_STEPS = 40_000


@dataclass(frozen=True)
class RangeArgument:
    """What backs a proved statement: the search's argument, and the checker's proofs of it."""

    argument: Argument
    questions: Sequence[tuple[Term, tuple[Term, ...]]]  # the goal and the facts of each case
    proofs: Sequence[RangeProof] = ()
    obstacle: str = ""  # the method for which the checker has no rule

    def __str__(self) -> str:
        return str(self.argument)

    @property
    def detail(self) -> str:
        cases = f", in each of {len(self.questions)} cases" if len(self.questions) > 1 else ""
        remark = f"; no certificate, since it uses {self.obstacle}" if self.obstacle else ""
        return f"{self}{cases}{remark}"

    def replayed(
        self, obligations: Sequence[Obligation] = (), example: Any = None
    ) -> RangeArgument:
        """The argument with its proofs, or its obstacle; the basis is noted either way.

        The obligations are by default the goals of its cases, which the evaluator has made of the
        statement, so that these are no certificate of it. Raises Inconsistent if a step fails.
        """
        facts = [facts for _, facts in self.questions]
        lists = [[Obligation(facts, SignFact(goal, HOLDS))] for goal, facts in self.questions]
        try:
            if not obligations:  # a solver's cases about a floor are slow to fail
                require_no_floor(fact for known in facts for fact in known)
            proofs = [
                RangeProof(each, _judgements(each, known), example or {})
                for each, known in zip([obligations] if obligations else lists, facts, strict=False)
            ]
        except Beyond as beyond:
            rests_on(Basis.ALGEBRA)
            return replace(self, obstacle=str(beyond))
        except Gap as gap:
            raise Inconsistent(f"the checker refused its proof, since {gap}") from None
        rests_on(Basis.CERTIFICATE if obligations else Basis.EXACT)
        return replace(self, proofs=proofs)


def confirmed(goal: Term, facts: Sequence[Term]) -> Truth:
    """As `decide`, but a proof counts only once the checker has had its word."""
    with Evidence(private=True):
        truth = decide(goal, facts)
    if not isinstance(truth.witness, Argument):
        return truth
    try:
        asked = Obligation(tuple(facts), SignFact(goal, HOLDS))
        argued = RangeArgument(truth.witness, [(goal, asked.ranges)]).replayed([asked])
    except Inconsistent as fault:
        return Truth(None, fault.reason)
    return Truth(True, lambda: argued.detail, argued)


def _judgements(obligations: Sequence[Obligation], facts: tuple[Term, ...]) -> list[Judgement]:
    """The checked proof. `facts` are those under which the search found its argument."""
    regions = regions_of(facts)
    root = Ground(TACTICS, regions[0].rebuilt([]) if regions else everywhere())
    end = deadline()
    try:
        with time_limit(end.remaining() / 2), spending(MOST_STEPS), Evidence(private=True):
            found = [caught(partial(_met, root, *each)) for each in obligations]
            check(obligations, found)
            return found
    except OutOfTime:
        end.check()
    except Unlisted as unlisted:
        raise Beyond(unlisted.reason) from None
    except (Rejected, Undecided, NoForm, InputError) as fault:
        raise Gap(str(fault)) from fault
    raise Beyond("an argument that is too long")


def _met(root: Ground, ranges: Sequence[Term], fact: SignFact) -> Judgement:
    terms = subterms(fact.expr)
    if fact.signs == ANY and not any(term.op == "cases" or side_condition(term) for term in terms):
        return root.prove(*fact)
    telling = (each for each in ranges if each.op != "=" or each.args[0] is not each.args[1])
    given = [assumed(each, HOLDS) for each in sorted(telling, key=lambda r: len(r.variables))]
    return root.under_all(given, lambda ground: ground.prove(*fact), HOLDS)

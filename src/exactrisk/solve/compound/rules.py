"""The risk of each compound rule, worked out from the errors of single components."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from exactrisk.analysis.number import Number, Parametric, brief_number, integer, term_of, tidied
from exactrisk.exact.budget import deadline
from exactrisk.exact.errors import Undecided
from exactrisk.exact.printing import brief_text
from exactrisk.exact.rationals import choose
from exactrisk.model.law import FiniteLaw
from exactrisk.model.problem import Problem
from exactrisk.model.results import Bayes, Minimax
from exactrisk.model.steps import Calculation, Inference, Listing, Step
from exactrisk.solve.compound.arguments import Stratum, components_of, normal_components
from exactrisk.solve.compound.cells import Pair
from exactrisk.solve.compound.components import Components
from exactrisk.solve.compound.oracle import oracle_errors
from exactrisk.solve.compound.worked import Worked, mixture, sum_step, weighted_sum
from exactrisk.solve.fixed import bayes, minimax
from exactrisk.terms.term import node, variable

MOST_COUNTS = 200  # in an average over the count of F1 that is written out
MOST_STRATA_SHOWN = 4  # with steps of their own; more are only listed
BY_LAW = "Weigh the error under each law by its share of the components and by its cost"


def simple(problem: Problem, stratum: Stratum) -> Worked:
    reason = "The minimax rule of a component has the same risk under both laws, and so for every p"
    return _from_component(minimax(problem), reason)


def known(problem: Problem, stratum: Stratum) -> Worked:
    reason = "One rule used on every component has, as its compound risk, its Bayes risk under p"
    return _from_component(bayes(problem, stratum.p), reason)


def plugin(problem: Problem, stratum: Stratum) -> Worked:
    components = components_of(problem)
    return _with_rule(components, stratum.size is None, _plugin(components, stratum))


def oracle(problem: Problem, stratum: Stratum) -> Worked:
    n, p = stratum
    if n is None:
        reason = "As n grows, the others add nothing to p about one component (Hannan and Robbins)"
        return _from_component(bayes(problem, p), reason)
    firsts = _count(n, p)
    if firsts in (0, n):
        reason = "All components have the same law, and the oracle knows which"
        return Worked(Fraction(0), lambda: [Calculation(reason, "risk", [Fraction(0)])])
    if all(isinstance(law, FiniteLaw) for law in problem.laws):
        errors = dict(enumerate(oracle_errors(Pair.of(problem), n, firsts)))
        reason = (
            "The oracle is the Bayes rule when all orders of the laws are equally likely. On a "
            "component it decides F1 when p*f1 times the chance of the others' counts with one F1 "
            "fewer is at least (1 - p)*f2 times their chance with one F2 fewer, costs included"
        )
        return _after(Inference(reason), _from_errors(problem, p, errors))
    if n == 2 and (normal := normal_components(problem)):
        reason = "One component has each law, and the difference of the two tells which"
        return _from_component(bayes(normal.oracle_pair(), p), reason)
    raise Undecided(
        "the oracle's risk is supported for finite laws, for normal laws of equal variance at "
        'n = 2, and at n=inf; otherwise it is at most that of rule="known"'
    )


def empirical_bayes(problem: Problem, n: int | None, p: Number) -> Worked:
    components = components_of(problem)
    if n is None or (not isinstance(p, Parametric) and (p == 0 or p == 1)):
        return plugin(problem, Stratum(n, p))
    if errors := components.drawn_errors(n, p):
        drawn = Inference("Each of the other components has F1 with probability p, independently")
        worked = _after(drawn, _from_errors(problem, p, dict(enumerate(errors))))
    else:
        worked = _averaged(components, n, p)
    return _with_rule(components, False, worked)


def stratified(problem: Problem, strata: Sequence[tuple[Number, Stratum]], reason: str) -> Worked:
    """The plug-in rule on each stratum apart; each comes with its share of the components."""
    components = components_of(problem)
    solved = [(weight, stratum, _plugin(components, stratum)) for weight, stratum in strata]
    parts = [(weight, worked.risk) for weight, _, worked in solved]
    risk = mixture([(weight, worked) for weight, _, worked in solved])

    def steps() -> Iterator[Step]:
        if len(solved) <= MOST_STRATA_SHOWN:
            for _, (n, p), each in solved:
                size = "inf" if n is None else brief_text(n)
                yield Inference(f"Where the rule runs with n = {size} and p = {brief_number(p)}")
                yield from each.steps
        rows = [
            [term_of(weight), "inf" if n is None else Fraction(n), term_of(p), term_of(each.risk)]
            for weight, (n, p), each in solved
        ]
        yield Listing(reason, ["share", "n", "p", "risk"], rows)
        yield sum_step("Weigh each risk by its share of the components", parts, risk)

    return _with_rule(components, strata[0][1].size is None, Worked(risk, steps))


def _plugin(components: Components, stratum: Stratum) -> Worked:
    n, p = stratum
    if n is None:
        reason = "As n grows the estimate tends to p, and the risk to the Bayes risk under p"
        return _from_component(bayes(components.problem, p), reason)
    deadline().check()
    firsts = _count(n, p)
    counts = enumerate((firsts, n - firsts))
    errors = {law: components.error(law, n, count - 1) for law, count in counts if count}
    return _from_errors(components.problem, Fraction(firsts, n), errors)


def _averaged(components: Components, n: int, p: Number) -> Worked:
    if n > MOST_COUNTS:
        raise Undecided(
            f"with p = {brief_number(p)} the risk is written out as a polynomial in p, "
            f"which is supported up to n = {MOST_COUNTS}, not {brief_text(n)}"
        )
    chances = [choose(n, k) * _power(p, k) * _power(1 - p, n - k) for k in range(n + 1)]
    given = [_plugin(components, Stratum(n, Fraction(k, n))) for k in range(n + 1)]
    weighed = list(zip(chances, given, strict=True))
    risk = mixture(weighed)
    reason = "The count of F1 is binomial: average the compound risks over it"
    return Worked(risk, lambda: [sum_step(reason, [(w, each.risk) for w, each in weighed], risk)])


def _power(base: Number, exponent: int) -> Number:
    """0^0 is 1 here, for a parameter too."""
    return base**exponent if exponent else Fraction(1)


def _count(n: int, p: Number) -> int:
    return integer(n * p, "n*p, the number of components with F1,")


def _from_errors(problem: Problem, p: Number, errors: dict[int, Number]) -> Worked:
    """The risk, from the error under each law that some component has."""
    shares = p, tidied(1 - p)
    parts = [(tidied(shares[law] * problem.loss[law][1 - law]), errors[law]) for law in errors]
    risk = weighted_sum(parts)

    def steps() -> Iterator[Step]:
        for law, error in errors.items():
            reason = f"The chance of a wrong decision on a component that has F{law + 1}"
            yield Calculation(reason, f"error{law + 1}", [term_of(error)])
        yield sum_step(BY_LAW, parts, risk)

    return Worked(risk, steps, parts)


def _from_component(result: Bayes | Minimax, reason: str) -> Worked:
    return Worked(result.risk, lambda: [Inference(reason), *result.steps])


def _after(first: Step, worked: Worked) -> Worked:
    return Worked(worked.risk, lambda: [first, *worked.steps])


def _with_rule(components: Components, is_limit: bool, worked: Worked) -> Worked:
    """Put the statement of the plug-in rule before the steps."""

    def steps() -> Iterator[Step]:
        first, second = map(term_of, components.means)
        yield Calculation(
            "The mean of all observations has expectation p*mean1 + (1 - p)*mean2, "
            "so this estimate of p is unbiased; the rule cuts it to [0, 1]",
            "p_hat",
            [(variable("mean_x") - second) / node("sub", first, second)],
        )
        if not is_limit:
            yield from components.rule_steps()
        yield from worked.steps

    return Worked(worked.risk, steps)

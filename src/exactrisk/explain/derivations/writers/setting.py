"""The statement of a problem, and the notation that later steps use."""

from __future__ import annotations

import copy
import dataclasses
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from exactrisk.decisions.problem import LossTable, Problem
from exactrisk.exact.printing import counted, listed
from exactrisk.explain.derivations.steps import (
    Cells,
    Definition,
    Label,
    Listing,
    Remark,
    Step,
    Verbatim,
    entries_of,
)
from exactrisk.explain.derivations.writing import PARAMETER_MARK, Unwritable, outcome_word, written
from exactrisk.laws.families import Density, Exponential, Family, Normal, Trials
from exactrisk.laws.law import FiniteLaw, Law, Space
from exactrisk.laws.markov import MarkovLaw
from exactrisk.numbers.assumptions import is_true
from exactrisk.numbers.cases import resolved
from exactrisk.numbers.number import Parametric, Quantity, from_term, term_of, tidied
from exactrisk.terms.term import TRUE, Expr, Term, branches, replaced, subterms, variables_of

T = TypeVar("T")

LISTED_OUTCOMES = 12
NAMED_LAWS = 8  # so many get functions of their own, F1(S) and R1(d)
LONGEST_NAME = 160
_SHORTENED = re.compile(r"about|\.\.\.|;")


def defining(problem: Problem) -> Iterator[Step]:
    """Defines law1, law2, ..., the problem P, and its probabilities F1(S) and risks R1(d)."""
    for number, law in enumerate(problem.laws, 1):
        yield from defining_law(f"law{number}", law)
    yield Definition(
        "P", problem_text(problem, None if problem.has_zero_one_loss else problem.loss)
    )
    yield from _notation(problem)


def stating(problem: Problem, opening: str = "") -> Iterator[Step]:
    """The problem in words, after its definitions. `opening` says what is observed."""
    yield from defining(problem)
    names = [f"`F{number}`" for number in range(1, len(problem.laws) + 1)]
    choice = listed(names, "or") if len(names) <= 4 else f"one of {names[0]}, ..., {names[-1]}"
    opening = f"{opening or f'We observe {sample_words(problem)}'} whose law is {choice}"
    if all(_is_tabulated(law) for law in problem.laws) and len(names) <= LISTED_OUTCOMES:
        yield _masses(f"{opening}, with these masses.", problem.laws)
    elif len(names) <= NAMED_LAWS:
        parts = [
            f"{name} is {law_words(law)}" for name, law in zip(names, problem.laws, strict=True)
        ]
        yield Remark(f"{opening}. Here {', '.join(parts[:-1])}, and {parts[-1]}.")
    else:
        yield Remark(f"{opening}.")


def stating_loss(problem: Problem) -> Iterator[Step]:
    if problem.has_zero_one_loss:
        yield Remark(
            "A wrong decision costs 1 and a right one nothing, so the risk `R_i` of a rule is its "
            "probability of error under `F_i`."
        )
        return
    words = "The risk `R_i` of a rule is its expected loss under `F_i`"
    if max(len(problem.laws), problem.actions) > LISTED_OUTCOMES:
        yield Remark(f"{words}. There are {counted(problem.actions, 'action')}.")
        return
    header: list[Label] = [
        "law",
        *(action_words(problem, action) for action in range(problem.actions)),
    ]
    rows: list[Cells] = [
        [f"`F{number}`", *(Verbatim(written(loss)) for loss in row)]
        for number, row in enumerate(problem.loss, 1)
    ]
    yield Listing(f"{words}, with these losses.", header, rows)


def action_words(problem: Problem, action: int) -> str:
    is_naming = problem.actions == len(problem.laws)
    return f"decide `F{action + 1}`" if is_naming else f"take action {action + 1}"


def problem_text(problem: Problem, loss: LossTable | None = None, n: Any = None) -> str:
    parts = [f"law{number}" for number in range(1, len(problem.laws) + 1)]
    parts += [f"n={written(n or problem.n)}"] * (n != 1 if n else not problem.is_single)
    parts += [f"loss={written(loss)}"] if loss else []
    return f"problem({', '.join(parts)})"


def _notation(problem: Problem) -> Iterator[Step]:
    """The language has no index, so one entry of `risks` is the sum under a loss on one law."""
    laws = range(len(problem.laws))
    for law in laws if len(laws) <= NAMED_LAWS else ():
        for function, row in (f"F{law + 1}(S)", [1, 0]), (f"R{law + 1}(d)", problem.loss[law]):
            loss: Any = [row if other == law else [0] * len(row) for other in laws]
            yield Definition(function, f"sum(risks({problem_text(problem, loss)}, {function[-2]}))")
    everywhere: Any = [[1, 0]] * len(laws)
    differences = f"{problem_text(problem, everywhere)}, (A - B) or (B - A)"
    yield Definition("apart(A, B)", f"sum(risks({differences}))")


def sample_words(problem: Problem, count: str = "n") -> str:
    if problem.is_single:
        return "one value `x`"
    size = f"{count} = " * isinstance(problem.n, int) + written(problem.n)
    if any(isinstance(law, MarkovLaw) for law in problem.laws):
        return f"the first `{size}` states of a chain"
    return f"`{size}` independent values"


def _is_tabulated(law: Law) -> bool:
    return isinstance(law, FiniteLaw) and not law.name and len(law.outcomes) <= LISTED_OUTCOMES


def _masses(reason: str, laws: Sequence[Any]) -> Listing:
    rows: list[Cells] = [
        [f"`F{number}`", *entries_of(f"law{number}.masses", law.masses)]
        for number, law in enumerate(laws, 1)
    ]
    header: list[Label] = ["`x`", *(Verbatim(outcome_word(x)) for x in laws[0].outcomes)]
    return Listing(reason, header, rows)


def law_words(law: Law) -> str:
    if isinstance(law, Density):
        ends = f"{written(law.low)} < x < {written(law.high)}"
        return f"the law with density `{written(law.formula)}` on `{ends}`"
    if isinstance(law, Normal):  # some write the variance second
        return f"normal with mean `{written(law.mean)}` and standard deviation `{written(law.sd)}`"
    if isinstance(law, Exponential):  # and some the mean
        return f"exponential with rate `{written(law.rate)}`"
    is_long = isinstance(law, FiniteLaw) and not law.name and len(law.outcomes) > LISTED_OUTCOMES
    if is_long or len(text := _law_text(law)) > LONGEST_NAME or "`" in text:
        kind = "a Markov chain" if isinstance(law, MarkovLaw) else "a given law"
        return f"{kind} on {counted(len(law.field('outcomes')), 'outcome')}"
    return f"`{text}`"


def defining_law(name: str, law: Law) -> Iterator[Step]:
    if isinstance(law, Density):
        if any(not x.is_pointwise for x in variables_of(law.formula)):
            raise Unwritable("a claims file cannot give a density a free parameter")
        yield Definition(f"{name}_density(x)", law.formula)
        yield Definition(name, f"density({name}_density, {written(law.low)}, {written(law.high)})")
    else:
        yield Definition(name, _law_text(law))


def _law_text(law: Law) -> str:
    match law:
        case Trials():
            raise Unwritable(f"a claims file has no name for {law}; use geom with loc=-1")
        case Family():
            arguments = (written(law.field(field)) for field in law.fields)
            return f"{type(law).__name__}({', '.join(arguments)})"
        case MarkovLaw():
            return f"Markov({written(law.initial)}, {written(law.transitions)})"
        case FiniteLaw(name=str(name)) if not _SHORTENED.search(name):
            return _with_marks(name, law)
        case FiniteLaw():
            named = f", outcomes=[{', '.join(map(outcome_word, law.outcomes))}]" * law.is_named
            if law.is_rational and len(law.outcomes) > LISTED_OUTCOMES:
                return f"counts({written(list(law.weights))}{named})"
            return f"finite({written(law.masses)}{named})"
    raise Unwritable(f"a derivation is about definite laws, and {law} is {Space.ABSTRACT}")


def _with_marks(name: str, law: FiniteLaw) -> str:
    masses = () if law.is_rational else law.masses
    parameters = {x.name for mass in masses for x in variables_of(term_of(mass))}
    return re.sub(r"\w+", lambda word: word[0] + PARAMETER_MARK * (word[0] in parameters), name)


def in_this_case(value: T) -> T:
    """A value that was merged from several cases of the parameters, as it is in the one at hand."""
    found: Any = resolved(value)
    if isinstance(found, Parametric):
        found = tidied(from_term(_branch_taken(found.term)))
    elif isinstance(found, list):
        found = [in_this_case(entry) for entry in found]
    elif dataclasses.is_dataclass(found) and hasattr(found, "chosen_fields"):
        found = copy.copy(found)
        for field in dataclasses.fields(found):
            object.__setattr__(found, field.name, in_this_case(getattr(found, field.name)))
    same: T = found
    return same


def _branch_taken(expr: Expr) -> Expr:
    """From the outside in, since an inner condition may be defined only within its branch."""
    while piecewise := [term for term in subterms(expr) if term.op == "cases"]:
        rows = branches(piecewise[-1])
        taken = next(value for when, value in rows if when is TRUE or is_true(when))
        expr = replaced(expr, {piecewise[-1]: taken})
    return expr


def is_exactly(value: Any, number: int) -> bool:
    """By form, so that asking does not split the parameters into cases."""
    return not isinstance(value, Quantity | Term) and value == Fraction(number)

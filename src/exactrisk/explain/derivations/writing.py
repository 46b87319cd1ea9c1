"""Values as text that the claims language reads back, and the terms that steps are written in.

A free parameter is written with a mark after its name, which keeps it apart from the names that
steps define, whatever the user has called it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from exactrisk.decisions.rule import WrittenRule
from exactrisk.evaluation.values import Region
from exactrisk.exact.errors import Undecided
from exactrisk.exact.printing import exact_text
from exactrisk.exact.reading import kind_of
from exactrisk.numbers.number import Quantity, term_of
from exactrisk.terms.term import FALSE, TRUE, Expr, Term, fold, node, subterms, variable
from exactrisk.terms.text import outcome_text, term_text

PARAMETER_MARK = "__given"
_DECIMALS = 10
_LONG_DENOMINATOR = 20
_QUOTES = (('"', '"'), ("'", "'"), ("‘", "’"))
_SYMBOL = -1  # the serial of a variable that is only text


class Unwritable(Undecided):
    """The claims language has no spelling for a value, as for the root of an equation."""


def symbol(text: str) -> Term:
    """A name or a call, as part of a term."""
    return variable(text, serial=_SYMBOL)


def is_symbol(term: Term) -> bool:
    return term.op == "variable" and term.data.serial == _SYMBOL


def formula(value: Any) -> Expr:
    """A number, a term, or the text of a name or a call, as a term."""
    if isinstance(value, str):
        return symbol(value)
    return value if isinstance(value, Term) else term_of(value)


def product(*factors: Any) -> Expr:
    """The product as one would write it, without factors 1."""
    terms = list(map(formula, factors))
    kept = [Fraction(0)] if 0 in terms else [term for term in terms if term != 1]
    return _joined("mul", kept, 1)


def total(summands: Iterable[Any]) -> Expr:
    """The sum as one would write it, without terms 0."""
    return _joined("add", [term for term in map(formula, summands) if term != 0], 0)


def power(base: Any, exponent: Any) -> Expr:
    exponent = formula(exponent)
    if exponent in (0, 1):
        return formula(base) if exponent else Fraction(1)
    return node("pow", formula(base), exponent)


def applied(op: str, *operands: Any) -> Term:
    """An operation that is written down, and not carried out."""
    return node(op, *map(formula, operands))


def _joined(op: str, terms: Sequence[Expr], neutral: int) -> Expr:
    return node(op, *terms) if terms[1:] else terms[0] if terms else Fraction(neutral)


def is_writable(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(is_writable, value))
    term = value.term if isinstance(value, Quantity) else value
    if not isinstance(term, Term):
        return True
    return not any(each.op in ("implicit", "cases", "integral") for each in subterms(term))


def written(value: Any, in_decimals: bool | None = None) -> str:
    """A number, a term, a list, a set or a listed rule. A str is taken as written already.

    Fractions that are short decimals are written so, by default if one of them reads better so.
    """
    if in_decimals is None:
        in_decimals = wants_decimals(value)
    match value:
        case str():
            return value
        case int() | Fraction():
            return _decimal(value) if in_decimals and _ends(value) else exact_text(value)
        case float() | None:
            return str(value).lower()
        case list() | tuple() | range():
            return f"[{', '.join(written(entry, in_decimals) for entry in value)}]"
        case frozenset():
            return outcome_set(sorted(value, key=lambda x: (isinstance(x, str), x)))
        case Region(condition) if condition in (TRUE, FALSE):
            return "(not {})" if condition is TRUE else "{}"
        case Region(condition):
            return f"{{{written(condition)}}}"
        case WrittenRule(choices):
            return f"rule({written(choices)})"
        case Quantity() | Term() if is_writable(value):
            return term_text(
                fold(formula(value), _as_decimal if in_decimals else _as_it_is, _spelt)
            )
    raise Unwritable(f"{kind_of(value)} of this kind cannot be written in the claims language")


def wants_decimals(value: Any) -> bool:
    """Whether it holds a fraction such as 16807/100000 or 1/20, as against 1/5 or 7/11."""
    if isinstance(value, list | tuple):
        return any(map(wants_decimals, value))
    term = value.term if isinstance(value, Quantity) else value
    if isinstance(term, Term):
        return any(
            wants_decimals(x)
            for each in subterms(term)
            for x in each.args
            if not isinstance(x, Term)
        )
    if not isinstance(term, Fraction):
        return False
    is_halving = term.denominator % 5 != 0  # such as 1/64, which reads better as it is
    return term.denominator >= _LONG_DENOMINATOR and _ends(term) and not is_halving


def _ends(value: Fraction | int) -> bool:
    """Whether it is a short decimal, and no whole number."""
    return value.denominator > 1 and 10**_DECIMALS % value.denominator == 0


def _decimal(value: Fraction | int) -> str:
    whole, part = divmod(int(abs(value) * 10**_DECIMALS), 10**_DECIMALS)
    return f"{'-' * (value < 0)}{exact_text(whole)}.{part:0{_DECIMALS}}".rstrip("0")


def _as_it_is(constant: Fraction) -> Expr:
    return constant


def _as_decimal(constant: Fraction) -> Expr:
    if not _ends(constant):
        return constant
    return symbol(_decimal(constant)) if constant > 0 else -symbol(_decimal(-constant))


def plain(expr: Expr) -> Expr:
    """The term without what a reader would not write: a factor or divisor 1, or a term 0."""

    def pruned(term: Term, args: list[Expr]) -> Expr:
        match term.op, args:
            case "mul", _:
                return product(*args)
            case "add", _:
                return total(args)
            case ("div" | "pow", [first, 1]) | ("sub", [first, 0]):
                return first
            case "sub", [first, Fraction() as second] if second < 0:
                return node("add", first, -second)
            case "sub", [first, Term(op="neg", args=[second])]:
                return node("add", first, second)
        return Term(term.op, args, term.data)

    return fold(expr, _as_it_is, pruned)


def outcome_set(outcomes: Iterable[Any]) -> str:
    return f"{{{', '.join(map(outcome_word, outcomes))}}}"


def outcome_word(outcome: Any) -> str:
    if not isinstance(outcome, str):
        return outcome_text(outcome)
    for opening, closing in _QUOTES:
        if not set(outcome) & {closing, "\n"} and not (opening == '"' and outcome.endswith("\\")):
            return f"{opening}{outcome}{closing}"
    raise Unwritable(f"the outcome {outcome!r} cannot be written in the claims language")


def _spelt(term: Term, args: list[Expr]) -> Expr:
    if term.op == "variable" and not (is_symbol(term) or term.data.is_pointwise):
        return symbol(term.data.name + PARAMETER_MARK)
    if term.op == "among":
        return node("or", *(node("=", args[0], symbol(outcome_word(x))) for x in term.data))
    if term.op == "mul" and args[0] == -1 and not isinstance(args[-1], Fraction):
        return -product(*args[1:])
    if term.op == "mul":
        # Without its brackets, the factor 4/5 of a*(4/5) would be read and set as (a*4)/5.
        first = 0 if isinstance(args[-1], Fraction) else 1
        args[first:] = [_in_brackets(factor) for factor in args[first:]]
    if term.op == "div":
        args[0] = _in_brackets(args[0])
    return Term(term.op, args, term.data)


def _in_brackets(factor: Expr) -> Expr:
    is_fraction = isinstance(factor, Fraction) and factor.denominator > 1
    return symbol(f"({term_text(factor)})") if is_fraction else factor

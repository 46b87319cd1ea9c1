"""What is known of the variables. Below `numbers`, whatever uses it takes it as an argument."""

from __future__ import annotations

from exactrisk.algebra.identities import related
from exactrisk.algebra.normal_form import closed_signs, normal_form
from exactrisk.algebra.polynomials import Exponent, NoForm
from exactrisk.algebra.rewrites import Algebra
from exactrisk.algebra.sign import sign, truth_of
from exactrisk.exact.errors import Undecided, Undefined
from exactrisk.functions.catalogue import side_condition
from exactrisk.kernel.signs import Signs, verdict
from exactrisk.terms.building import ONE, ZERO
from exactrisk.terms.term import Expr, Term, node, subterms, variables_of
from exactrisk.terms.text import term_text


class Facts:
    """Knowledge of the variables. This class has none, and so answers only for closed terms."""

    def signs(self, expr: Expr) -> Signs:
        """The signs that a small effort leaves open for a term, where it is defined."""
        return closed_signs(expr)

    def sign(self, expr: Expr) -> int:
        """The one sign of a term. Raises Undecided if it is not known."""
        if not variables_of(expr):
            return sign(expr)
        return 1 if self.holds(node(">", expr, 0)) else -self.holds(node("<", expr, 0))

    def reading(self, expr: Expr) -> Signs:
        """The signs that can be read off at once."""
        return closed_signs(expr)

    def defines(self, expr: Expr) -> bool:
        """Whether every side condition of the term is seen to hold."""
        needed = filter(None, map(side_condition, subterms(expr)))
        return all(verdict(condition, self.signs) for condition, _ in needed)

    def holds(self, condition: Term) -> bool:
        """The truth of a condition. Raises Undecided if it is not known."""
        if not condition.variables:
            return bool(truth_of(condition))
        if (found := verdict(condition, self.signs)) is None:
            raise Undecided(f"whether {term_text(condition, 120)} could not be settled")
        return found

    def require(self, condition: Term, failure: str) -> None:
        """Insist on a side condition. Raises Undefined, saying `failure`, if it is false."""
        if not self.holds(condition):
            raise Undefined(failure)

    def assuming(self, *conditions: Term) -> Facts:
        """These facts and some more, as far as they can be kept: knowing less is always safe."""
        return self

    def solved(self, expr: Expr) -> Expr:
        """The term with the values that the facts fix, as p = 1/2 does, put in."""
        return expr

    def simplified(self, expr: Expr) -> Expr:
        """The normal form, which is equal wherever the term is defined and the facts hold."""
        return normal_form(self.solved(expr) if variables_of(expr) else expr, self.signs)

    @property
    def algebra(self) -> Algebra:
        """An algebra that takes these facts for granted."""
        return Algebra(self.signs)

    def factorised(self, expr: Expr) -> tuple[Expr, list[tuple[Term, Exponent]]]:
        """A rational times roots of integers, and the other factors with their exponents."""
        algebra, whole = self.algebra, self.solved(expr)
        try:
            factored = algebra.factored(algebra.form(related(whole, algebra)))
        except NoForm:
            return (ONE, [(whole, 1)]) if isinstance(whole, Term) else (whole, [])
        for powers, coefficient in factored.items():
            terms = [(atom, exponent) for atom, exponent in powers if isinstance(atom, Term)]
            terms.sort(key=lambda power: algebra.writer.key(power[0]))
            size = algebra.writer.written({powers.difference(terms): abs(coefficient)})
            return size if coefficient > 0 else -size, terms
        return ZERO, []

    def factors(self, expr: Expr) -> tuple[int, list[tuple[Term, Exponent]]]:
        """The sign of that constant, and the other factors."""
        constant, factors = self.factorised(expr)
        if isinstance(constant, Term):
            return -1 if constant.op == "neg" else 1, factors
        return sign(constant), factors


NO_FACTS = Facts()

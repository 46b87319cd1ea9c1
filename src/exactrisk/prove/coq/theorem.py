"""The statement of a theorem in Coq, made from its terms, with the proof under it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from exactrisk.kernel.check import Proof, needs_of
from exactrisk.kernel.facts import Reason
from exactrisk.kernel.lemmas import StoppingRule, instances, is_chance
from exactrisk.prove.coq.names import comment, identifiers, theorem_name
from exactrisk.prove.coq.printing import Code, Printer, call, conjunction
from exactrisk.prove.coq.steps import step_tactics
from exactrisk.terms.term import Kind, Term, subterms

_TYPES = {
    Kind.DENSITY: "point -> R",
    Kind.SET: "point -> bool",
    Kind.TEST: "point -> R",
    Kind.REAL: "R",
    Kind.INTEGER: "Z",
}


@dataclass(frozen=True)
class Theorem:
    name: str
    text: str
    needs: frozenset[str]  # the parts of the library


class Context:
    """The variables and the rules in some conditions, with what is assumed of each."""

    def __init__(self, conditions: Sequence[Term]) -> None:
        whole = Term("and", conditions)
        order = list(_TYPES)
        self.variables = sorted(
            whole.variables, key=lambda v: (order.index(v.kind), v.name, v.serial)
        )
        self.chances = [term for term in subterms(whole) if is_chance(term)]
        rules = dict.fromkeys(term.data.rule(term.args) for term in self.chances)
        names = {rule: f"rule_{number}" for number, rule in enumerate(rules, 1)}
        self.printer = Printer(identifiers(self.variables), names)
        self.has_space = any(variable.is_pointwise for variable in self.variables)
        self.has_space |= any(term.op == "integral" for term in subterms(whole))

    def binders(self) -> Iterator[tuple[list[str], str]]:
        """Each line that opens the statement, with the names that it introduces."""
        names = self.printer.variables
        groups = [(["X"], "space")] if self.has_space else []
        for kind, variables in groupby(self.variables, key=lambda variable: variable.kind):
            groups.append(([names[variable] for variable in variables], _TYPES[kind]))
        if groups:
            typed = " ".join(f"({' '.join(group)} : {type_})" for group, type_ in groups)
            yield [name for group, _ in groups for name in group], f"forall {typed},"
        for variable in self.variables:
            if variable.is_pointwise:
                name = names[variable]
                what = "law" if variable.kind is Kind.DENSITY else variable.kind.value
                yield [f"{name}_is_{what}"], f"is_{what} {name} ->"
        for rule in self.printer.rules:
            yield from self._rule(rule)

    def _rule(self, rule: StoppingRule) -> Iterator[tuple[list[str], str]]:
        printer, name = self.printer, self.printer.rules[rule]
        final = Code("Ratio" if rule.final else "NoDecision")
        if rule.final == "minimax":
            final = call("Minimax", Code(f"{name}_test"))
            yield [f"{name}_test"], f"forall {name}_test,"
        value = call(
            "sprt",
            *(Code(printer.variables[f.data]) for f in (rule.f1, rule.f2)),
            *map(printer.number, (rule.lower, rule.upper)),
            Code("None") if rule.horizon is None else call("Some", printer.integer(rule.horizon)),
            *map(printer.integer, (rule.group, rule.start)),
            final,
        )
        yield [name], f"let {name} := {value} in"
        yield [f"{name}_is_rule"], f"is_rule {name} ->"
        observed = (each.data.law for each in self.chances if each.data.rule(each.args) == rule)
        for law in dict.fromkeys(f for f in observed if f not in (rule.f1, rule.f2)):
            density = printer.variables[law.data]
            yield [f"{name}_runs_under_{density}"], f"runs_under {name} {density} ->"


def theorem(title: str, proof: Proof, source: str = "") -> Theorem:
    """The theorem says that where the assumptions hold, the goal is defined and true."""
    statement = proof.statement
    assumptions = list(dict.fromkeys(line.condition for line in statement.assumptions))
    needs = [need for need in needs_of(statement.goal) if need.variables]
    conclusions = [*needs, statement.goal.condition]
    used = [term for each in proof.steps for term in (each.step.claim, *each.step.premises)]
    context = Context([*assumptions, *conclusions, *used])
    printer, reasons = context.printer, {f.reason for s in proof.steps for f in s.cited.values()}

    opening = list(context.binders())
    if Reason.STRICT in reasons:
        opening.append((["null_sets"], "has_null_sets ->"))
    known = {condition: f"assumption_{i}" for i, condition in enumerate(assumptions, 1)}
    opening += [([name], f"{printer.proposition(each)} ->") for each, name in known.items()]
    goal = conjunction(map(printer.proposition, conclusions))

    lines = (*statement.assumptions, *statement.haves, statement.goal)
    lemmas = {each.condition: each for each in instances(line.condition for line in lines)}
    texts = {line.condition: line.text for line in lines if line.text}
    tactics = [
        f"intros {' '.join(name for names, _ in opening for name in names)}.".replace(" .", ".")
    ]
    for number, checked in enumerate(proof.steps, 1):
        claim = checked.step.claim
        first, *rest = step_tactics(checked, printer, known, lemmas)
        known[claim] = f"step_{number}"
        tactics += [comment(texts[claim])] if claim in texts else []
        tactics.append(f"assert ({known[claim]} : {printer.proposition(claim)}).")
        tactics += [f"{{ {first}", *(f"  {line}" for line in rest)]
        tactics[-1] += " }"
    last = known[conclusions[-1]]
    for condition in reversed(conclusions[:-1]):
        last = f"(conj {known[condition]} {last})"
    tactics.append(f"exact {last}.")

    name = theorem_name(title)
    text = [
        comment(source or title),
        f"Theorem {name} :",
        *(f"  {line}" for _, line in opening),
        f"  {goal}.",
        "Proof.",
        *(f"  {line}" for line in tactics),
        "Qed.",
    ]
    return Theorem(name, "\n".join(text) + "\n", _parts(context, proof))


def _parts(context: Context, proof: Proof) -> frozenset[str]:
    parts = {"Algebra"}
    if context.has_space:
        parts |= {"Finite", "Cells"}
    if context.chances:
        parts |= {"FiniteRules", "Lemmas"}
    if any(term.op == "pow" for each in proof.steps for term in each.system.unknowns):
        parts.add("Powers")
    return frozenset(parts)

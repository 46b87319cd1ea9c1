"""Terms for the tests of the kernel and of the search."""

from exactrisk.kernel.certificate import Sequent, StatedLine
from exactrisk.terms.term import TRUE, Kind, node, variable

f1, f2, f3 = (variable(name, Kind.DENSITY) for name in ("f1", "f2", "f3"))
S, t, n = variable("S", Kind.SET), variable("t", Kind.TEST), variable("n", Kind.INTEGER)
a, b = variable("a"), variable("b")


def integral(integrand, over=TRUE):
    return node("integral", integrand, over)


def statement(*conditions):
    """The last condition is the goal."""
    *assumptions, goal = map(StatedLine, conditions)
    return Sequent(tuple(assumptions), goal)

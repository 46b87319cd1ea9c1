"""Terms written as Python expressions, and their values by mpmath, which shares no code with us."""

import ast
from fractions import Fraction

import mpmath

from exactrisk.terms.term import PI, Kind, Term, branches, node, variable

_OPS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "div",
    ast.Pow: "pow",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "=",
    ast.NotEq: "!=",
    ast.And: "and",
    ast.Or: "or",
    ast.USub: "neg",
    ast.Not: "not",
}


def term(text):
    """The letters n and k are integers."""
    return _read(ast.parse(text.replace("^", "**"), mode="eval").body)


def _read(tree):
    match tree:
        case ast.Constant(value):
            return Fraction(str(value))
        case ast.Name("pi"):
            return PI
        case ast.Name(name):
            return variable(name, Kind.INTEGER if name in "nk" else Kind.REAL)
        case ast.UnaryOp(op, operand):
            inner = _read(operand)
            return -inner if isinstance(op, ast.USub) else node("not", inner)
        case ast.BinOp(left, op, right):
            left, right = _read(left), _read(right)
            if isinstance(op, ast.Div) and type(left) is type(right) is Fraction:
                return left / right
            return node(_OPS[type(op)], left, right)
        case ast.BoolOp(op, values):
            return node(_OPS[type(op)], *map(_read, values))
        case ast.Compare(left, ops, rest):
            sides = [_read(side) for side in (left, *rest)]
            links = [node(_OPS[type(op)], *sides[i : i + 2]) for i, op in enumerate(ops)]
            return links[0] if len(links) == 1 else node("and", *links)
        case ast.Call(ast.Name(name), args):
            return node(name, *map(_read, args))
    raise ValueError(ast.dump(tree))


_MPMATH = {
    "add": lambda *xs: mpmath.fsum(xs),
    "mul": lambda *xs: mpmath.fprod(xs),
    "sub": lambda a, b: a - b,
    "div": lambda a, b: a / b,
    "pow": lambda a, b: a**b,
    "neg": lambda a: -a,
    "pi": lambda: +mpmath.pi,
    "Phi": mpmath.ncdf,
    "min": min,
    "max": max,
    "abs": abs,
    "not": lambda a: not a,
    "and": lambda *xs: all(xs),
    "or": lambda *xs: any(xs),
    "<": lambda a, b: a < b,
    "<=": lambda a, b: a <= b,
    "=": lambda a, b: a == b,
    ">": lambda a, b: a > b,
    ">=": lambda a, b: a >= b,
    "!=": lambda a, b: a != b,
}


def numeric(expr, **point):
    """The value at mpmath's working precision. Raises ArithmeticError outside the domain."""
    if not isinstance(expr, Term):
        return mpmath.mpf(expr.numerator) / expr.denominator if type(expr) is Fraction else expr
    if expr.op == "variable":
        return numeric(point[expr.data.name])
    if expr.op == "cases":
        chosen = next(value for when, value in branches(expr) if numeric(when, **point))
        return numeric(chosen, **point)
    function = _MPMATH.get(expr.op) or getattr(mpmath, expr.op)
    value = function(*(numeric(arg, **point) for arg in expr.args))
    if isinstance(value, mpmath.mpc) or not abs(value) < 1e15:
        raise (ArithmeticError if isinstance(value, mpmath.mpc) else OverflowError)(expr)
    return value


def random_term(rng, leaves, depth, smooth=False):
    if depth == 0 or rng.random() < 0.1:
        constant = Fraction(rng.choice([-3, -2, -1, 1, 1, 2, 3, 4, 8]), rng.choice([1, 1, 2, 3]))
        return term(rng.choice(leaves)) if leaves and rng.random() < 0.7 else constant

    def inner():
        return random_term(rng, leaves, depth - 1, smooth)

    kind = rng.random()
    if kind < 0.5:
        rough = [] if smooth else ["min", "max"]
        return node(
            rng.choice(["add", "sub", "mul", "div"] * 3 + ["pow", *rough]), inner(), inner()
        )
    if kind < 0.62:
        return node(
            "pow", inner(), Fraction(rng.choice(["2", "3", "-1", "-2", "1/2", "1/3", "-3/2"]))
        )
    functions = ["sqrt", "exp", "log"] * 3 + ["tanh", "atanh", "atan", "erf", "Phi", "neg"]
    return node(rng.choice(functions + ([] if smooth else ["abs", "abs", "sign"])), inner())

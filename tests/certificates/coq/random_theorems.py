"""Random theorems over the whole language, many of them true."""

HEAD = """theorem "random {number}":
  given laws F1, F2
  given set S, T
  given test t
  given real a, b
  given integer n
  assume a > 0, 0 <= b <= 1, n >= 1
  show {goal}
"""


def coefficient(rng):
    plain = ["2", "1/3", "a", "b", "(1 - b)", "n"]
    rich = ["1/a", "sqrt(a)", "a^2", "a^(-1/2)", "b^n", "min(a, b)", "abs(a - b)", "F1(T)"]
    return rng.choice(rng.choice([plain, plain, rich]))


def form(rng, depth=1):
    """A function that is never negative, and a multiple of the densities."""
    kind = rng.choice(["scaled", "scaled", "root", *["min", "max", "abs", "sum"] * (depth > 0)])
    if kind == "scaled":
        return rng.choice(["{f}", "{c}*{f}", "{f}*{c}", "{f}/a"]).format(
            c=coefficient(rng), f=rng.choice(["f1", "f2"])
        )
    if kind == "root":
        roots = ["sqrt(f1*f2)", "sqrt(f2*a*f1)", "sqrt(f1)*f2^(1/2)", "(sqrt(f1) - sqrt(f2))^2"]
        return rng.choice(roots)
    x, y = form(rng, depth - 1), form(rng, depth - 1)
    return {"abs": f"abs({x} - {y})", "sum": f"({x} + {y})"}.get(kind, f"{kind}({x}, {y})")


def region(rng, depth=1):
    kind = rng.choice(["given", "ratio", *["not", "and", "or", "-"] * (depth > 0)])
    if kind == "given":
        return rng.choice("ST")
    if kind == "ratio":
        relation = rng.choice(["<", "<=", ">", ">=", "=", "!="])
        return f"{{f1 {relation} {rng.choice(['', 'a*', '2*'])}f2}}"
    if kind == "not":
        return f"(not {region(rng, 0)})"
    return f"({region(rng, 0)} {kind} {region(rng, 0)})"


def goal(rng):
    """Each pattern is true in one direction, and the direction is left to chance."""
    f, g, inside, other = form(rng), form(rng, 0), region(rng), region(rng, 0)
    c, d = coefficient(rng), coefficient(rng)
    small, large = rng.choice(
        [
            (f"integral({f}, {inside})", f"integral({f})"),
            (f"integral(t*{f}, {other})", f"integral({f}, {other} or T)"),
            (f"integral(min({f}, {g}), {other})", f"integral({g})"),
            (f"integral({f} - {g}, {other})", f"integral({f} - {g}, {{{f} > {g}}})"),
            (f"integral(t*({f} - {g}))", f"integral(abs({f} - {g}))"),
            (f"integral(sqrt(f1*f2), {inside})^2", f"F1({inside})*F2({inside})"),
            (f"{c}*F1({inside})*F2({other})", f"max({c}, {d})"),
            (f"2*sqrt({c})*integral(sqrt(f1*f2), {other})", f"{c}*F1({other}) + F2({other})"),
        ]
    )
    return f"{small} {rng.choice(['<=', '<=', '<=', '>='])} {large}"


def random_theorems(rng, count):
    return "\n".join(HEAD.format(number=number, goal=goal(rng)) for number in range(count))

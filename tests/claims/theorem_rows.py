"""Theorems in one line each: `given | assumptions | goal`, where P is problem(F1, F2)."""


def theorem(row):
    given, assumptions, goal = (part.strip() for part in row.split("|"))
    lines = [f"given {each.strip()}" for each in given.split(";")]
    lines += ["let P = problem(F1, F2)"] * ("F2" in given)
    lines += [f"assume {assumptions}"] * bool(assumptions)
    return "\n  ".join(["theorem:", *lines, f"show {goal}"]) + "\n"

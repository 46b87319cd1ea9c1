"""Closed forms, rule classes, samples, parameters and bad input, mostly as claims."""

import math
from fractions import Fraction
from itertools import product

import pytest

import exactrisk as er
from tests.solvers.line import reference as ref
from tests.solvers.line.reference import close, mp
from tests.support import value, verdict

LETS = """
let N = Normal(0, 1)
let Shift = problem(N, Normal(1, 1))
let Scale = problem(N, Normal(0, 2))
let E = problem(Exponential(1), Exponential(2))
let C = problem(Cauchy(0, 1), Cauchy(2, 1))
let U = problem(Uniform(0, 1), Uniform(0, 2))
let L = problem(Laplace(0, 1), Laplace(1, 1))
let Po = problem(Poisson(1), Poisson(3))
let G = problem(Geometric(1/2), Geometric(1/3))
let Hedged = [[0, 1, 1/10], [1, 0, 1/10]]
let slope(y) = 2*(y + 1)/3
let D = problem(density(slope, 0, 1), Uniform(0, 1))
let tent(y) = 1 - abs(y)
let spike(y) = 1/(2*sqrt(y))
let gamma2(y) = y*exp(-y)
let student(y) = 6*sqrt(3)/(pi*(3 + y^2)^2)
let pareto(y) = 2/y^3
"""

TRUE = """
risks(Shift, {x < 1.645}) = [Phi(-1.645), Phi(0.645)]
risks(Scale, {abs(x) > 2}) = [1 - 2*Phi(-2), 2*Phi(-1)]
risks(Shift, {x > 0 and log(x) > 0}) = risks(Shift, {not x <= 1})
risks(Shift, {x^3 - x > 0}) = risks(Shift, {-1 < x < 0 or x > 1})
risks(Scale, {atan(x) - pi/(4*x) > 0}) ~ [0.5, 0.5]
risks(Shift, {f1/f2 >= 2}) = risks(Shift, {x <= 1/2 - log(2)})
risks(U, {f1 > 2*f2}) = [1, 0] and risks(U, {f1 >= 2*f2}) = [0, 1/2]
risks(problem(N, Normal(1, 1), n=4), {f1 >= f2}) = [Phi(-1), Phi(-1)]
risks(problem(N, Normal(0, 2), n=4), {total <= 2}) = [Phi(-1), Phi(1/2)]
risks(problem(Poisson(1), Poisson(2), n=3), {total <= 1}) = [1 - 4*exp(-3), 7*exp(-6)]
risks(G, {0, 2}) = [3/8, 13/27] and risks(G, {x^2 != 4}) = [1/8, 23/27]
risks(G, {f1 >= 27/32*f2}) = risks(G, {x <= 2}) and risks(G, {f1 > 27/32*f2}) = risks(G, {0, 1})
bayes(Scale, 1/3).risk = 1/3 and bayes(E, 1/3).risk = 7/24 and bayes(D, 1/2).risk = 11/24
bayes(C, 1/3).risk ~ 0.231604301143614801
bayes(Shift, 0).risk = 0 and bayes(Shift, 1).rule = {x = x}
bayes(U, 1/3).rule = {x <= 1} and bayes(G, 2/5).rule = {0}
bayes(problem(N, Normal(2, 1), Normal(4, 1)), [1/3, 1/3, 1/3]).risk = 4*Phi(-1)/3
bayes(problem(N, Normal(2, 1), loss=Hedged), 1/2).rule.cuts = [1 - log(3), 1 + log(3)]
minimax(Shift).rule = {x < 1/2} and minimax(Scale).risk ~ 0.355742370380609048
minimax(E).risk = (3 - sqrt(5))/2 and minimax(E).prior = [1 - 1/sqrt(5), 1/sqrt(5)]
minimax(C).risk = 1/4 and minimax(L).risk = exp(-1/2)/2
minimax(problem(Cauchy(0, 1), Cauchy(0, 3))).risk = 1/3
minimax(D).risk = (7 - sqrt(37))/2 and minimax(Po).risk ~ 0.234893809647218862
minimax(problem(density(spike, 0, 1), Uniform(0, 1))).risk = (3 - sqrt(5))/2
minimax(U).prior = [1/3, 2/3] and minimax(U, rules="ratio").risk = 1/2
minimax(U, rules="deterministic").rule.cuts = [2/3] and is_optimal(minimax(U), {1/3 < x < 1})
minimax(Po, rules="ratio").risk = 1 - 2/e
minimax(problem(N, N, n=5), rules="deterministic").risk = 1/2
minimax(problem(Uniform(0, 1), Uniform(2, 3))).risk = 0
minimax(problem(N, Normal(1, 1), loss=[[1, 0], [0, 1]])).risk = Phi(-1/2)
minimax(problem(N, Normal(1, 1), loss=[[1, 0], [0, 1]]), rules="ratio").risk = Phi(1/2)
minimax(problem(N, Normal(1, 1), loss=[[2, 3], [1, 0]])).risks = [2, 1]
minimax(problem(N, Normal(1, 1), loss=[[0, 1], [2, 3]])).prior = [0, 1]
minimax(problem(Uniform(0, 1), Uniform(0, 2), n=3)).risk = 1/9
minimax(problem(Uniform(1, 2), Uniform(0, 2), n=3), rules="deterministic").risk = 1/9
minimax(problem(finite([1/2, 1/2], outcomes=["a", 0]), Geometric(1/2))).risk = 1/4
is_optimal(minimax(Scale), minimax(Scale).rule) and is_optimal(minimax(E), minimax(E).prior)
neyman_pearson(Shift, Phi(-2)).power = Phi(-1) and neyman_pearson(Shift, 0.05).rule.cuts ~ [1.645]
neyman_pearson(Shift, 0).power = 0 and neyman_pearson(Shift, 1).power = 1
neyman_pearson(U, 0).power = 1/2 and neyman_pearson(U, 1/2).power = 3/4
neyman_pearson(U, 1/2, rules="ratio").size = 0 and neyman_pearson(U, 1, rules="ratio").power = 1
neyman_pearson(problem(Uniform(0, 2), Uniform(0, 1)), 3/4).size = 1/2
neyman_pearson(problem(density(tent, -1, 1), N), 0).power = 2*Phi(-1)
neyman_pearson(problem(density(tent, -1, 1), N), 0, rules="ratio").power = 0
neyman_pearson(G, 3/16).power = 10/27 and neyman_pearson(G, 3/16, rules="ratio").power = 8/27
neyman_pearson(problem(Cauchy(0, 1), Cauchy(0, 2)), 1/2).rule = {abs(x) <= 1}
affinity(problem(Normal(100, 1), Normal(101, 1))) = exp(-1/8) and affinity(Po) = exp(sqrt(3) - 2)
affinity(problem(density(gamma2, 0, inf), Exponential(1))) = sqrt(pi)/2
total_variation(E) = 1/4 and total_variation(U) = 1/2
chernoff(Shift) = 1/8 and chernoff(U) = log(2) and chernoff(E) = log(2) - log(log(2)) - 1
chernoff(L) = 1/2 - log(3/2) and chernoff(problem(N, N)) = 0
chernoff(problem(Poisson(1), Poisson(1))) = 0
kl(Shift) = 1/2 and kl(E) = 1 - log(2) and kl(C) = log(2) and kl(Po) = 2 - log(3)
kl(problem(density(gamma2, 0, inf), Exponential(1))) ~ 0.422784335098467139
kl(problem(density(tent, -1, 1), Uniform(-1, 1))) = log(2) - 1/2
kl(problem(density(spike, 0, 1), Uniform(0, 1))) = 1 - log(2)
kl(problem(density(pareto, 1, inf), N)) = inf
kl(problem(density(student, -inf, inf), N)) ~ 0.6454609613
admissible(Shift, {x < 1.645}) and admissible(U, {1/3 < x < 1}) and admissible(Po, {x <= 2})
not admissible(Shift, {abs(x) < 1}) and not admissible(U, {x < 3/2}) and not admissible(Po, {0, 2})
not admissible(problem(Uniform(0, 2), Uniform(0, 1)), {x > 3/2}, rules="deterministic")
is_optimal(minimax(problem(N, Normal(0, 2))), minimax(problem(N, Normal(0, 2))).rule)
sample_size(Shift, 0.05) = 11 and sample_size(Shift, 0.05, by="affinity") = 24
for all d > 0: minimax(problem(N, Normal(d, 1), n=4)).risk = Phi(-d)
for all d > 0: minimax(problem(Cauchy(0, 1), Cauchy(d, 1))).risk = 1/2 - atan(d/2)/pi
for all t > 1: minimax(problem(Uniform(0, 1), Uniform(0, t))).risk = 1/(1 + t)
for all r > 0: minimax(problem(Exponential(r), Exponential(2*r))).risk = (3 - sqrt(5))/2
for all s > 0: kl(problem(N, Normal(0, s))) = log(s) + 1/(2*s^2) - 1/2
for all a > 0, b > 0: affinity(problem(Poisson(a), Poisson(b))) = exp(-(sqrt(a) - sqrt(b))^2/2)
""".strip().splitlines()


@pytest.mark.parametrize("claim", TRUE)
def test_true_claims_are_proved(claim):
    found = verdict(claim, LETS)
    assert found.verdict == "proved", found.detail


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("minimax(Scale).risk ~ 0.355742370380609049", "refuted"),
        ("minimax(E).risk = (3 - sqrt(5))/2 + 10^-40", "refuted"),
        ("minimax(Shift).rule = {x < 0.5000001}", "refuted"),
        ("minimax(U).prior = [1/2, 1/2]", "refuted"),
        ('minimax(U, rules="deterministic").rule = {1/3 < x < 1}', "undecided"),
        ("bayes(U, 1/3).risks = [1, 0]", "undecided"),
        ("minimax(problem(Uniform(0, 1), Uniform(2, 3))).prior = [1, 0]", "undecided"),
    ],
)
def test_only_a_unique_optimum_refutes(claim, expected):
    assert verdict(claim, LETS).verdict == expected


def chi_squared_below(degrees, x, noncentrality=0):
    half = mp.mpf(noncentrality) / 2
    return mp.fsum(
        mp.exp(-half)
        * half**k
        / mp.fac(k)
        * mp.gammainc(degrees / 2 + k, 0, x / 2, regularized=True)
        for k in range(60 if half else 1)
    )


@pytest.mark.parametrize(
    ("first", "second", "n", "below"),
    [
        (
            "Normal(3, 1)",
            "Normal(3, 2)",
            5,
            lambda t: [chi_squared_below(5, t / v) for v in (1, 4)],
        ),
        (
            "Normal(0, 1)",
            "Normal(3, 2)",
            3,
            lambda t: [chi_squared_below(3, t, 3), chi_squared_below(3, t / 4, 12)],
        ),
        (
            "Exponential(2)",
            "Exponential(1)",
            40,
            lambda t: [chi_squared_below(80, r * t) for r in (4, 2)],
        ),
        (
            "Laplace(1, 1)",
            "Laplace(1, 2)",
            3,
            lambda t: [chi_squared_below(6, r * t) for r in (2, 1)],
        ),
    ],
)
def test_sufficient_statistics(first, second, n, below):
    found = er.minimax(value(f"problem({first}, {second}, n={n})"))
    [cut] = found.rule.cuts
    one, other = below(ref.real(cut))
    assert close(found.risk, 1 - one) and close(found.risk, other)


@pytest.mark.parametrize(
    "laws", [(ref.poisson, 1, 2), (ref.geometric, Fraction(2, 3), Fraction(3, 4))]
)
def test_totals_against_all_pairs_of_counts(laws):
    first, second = (laws[0](Fraction(each)) for each in laws[1:])
    f, g = ([law.density(k) for k in range(40)] for law in (first, second))
    expected = mp.fsum(min(f[i] * f[j], g[i] * g[j]) for i, j in product(range(40), repeat=2))
    assert close(er.total_variation(er.problem(first.law, second.law, n=2)), 1 - expected)


@pytest.mark.parametrize("other", [er.Normal, er.Cauchy, er.Laplace])
def test_far_off_centres_and_tiny_scales(other):
    centre, unit = 10**15, Fraction(1, 10**12)
    near = er.problem(er.Normal(0, 1), other(1, 2))
    far = er.problem(er.Normal(centre, unit), other(centre + unit, 2 * unit))
    for function in er.affinity, er.kl, lambda problem: er.minimax(problem).risk:
        assert close(function(far), ref.real(function(near)))


def test_tiny_risks_keep_their_digits():
    risk = er.minimax(er.problem(er.Normal(0, 1), er.Normal(-1000, 2))).risk
    cut = mp.findroot(lambda x: mp.log(mp.ncdf(-x) / mp.ncdf((x - 1000) / 2)), 333)
    assert close(er.log(risk), mp.log(mp.ncdf(-cut)))


def test_roots_and_integrals_to_many_digits():
    with mp.workdps(70):
        cut = mp.findroot(lambda x: 2 * mp.ncdf(-x) + 2 * mp.ncdf(-x / 2) - 1, 0.9)
        elliptic = 1 / mp.agm(mp.sqrt(2), 1 / mp.sqrt(2))
        for text, expected in [
            ("minimax(problem(Normal(0, 1), Normal(0, 2))).risk", 2 * mp.ncdf(-cut)),
            ("affinity(problem(Cauchy(0, 1), Cauchy(0, 2)))", elliptic),
        ]:
            lower, upper = map(ref.real, value(text).enclose(50))
            assert lower <= expected <= upper < lower + mp.mpf(10) ** -50


def test_deterministic_bounds_hold_the_best_subset():
    first, second = ref.poisson(Fraction(1, 5)), ref.poisson(Fraction(1, 2))
    errors = [(1.0, 0.0)]
    for k in range(14):  # the rest has mass below 10^-15
        f, g = float(first.density(k)), float(second.density(k))
        errors += [(a - f, b + g) for a, b in errors]
    problem = er.problem(first.law, second.law)
    with pytest.raises(er.Undecided) as risk:
        er.minimax(problem, rules="deterministic")
    with pytest.raises(er.Undecided) as power:
        er.neyman_pearson(problem, 0.01, rules="deterministic")
    for found, best in (
        (risk, min(map(max, errors))),
        (power, max(1 - b for a, b in errors if a <= 0.01)),
    ):
        assert best - 1e-12 < found.value.lower <= found.value.upper < best + 1e-12


def test_without_a_statistic_the_affinity_bounds_the_risk():
    problem = er.problem(er.Cauchy(0, 1), er.Cauchy(3, 1), n=20)
    with pytest.raises(er.Undecided, match=r"no one-dimensional sufficient.*affinity") as found:
        er.minimax(problem)
    assert found.value.lower < er.affinity(problem) <= found.value.upper < 0.02


def test_an_infimum_of_ratio_rules_is_not_called_their_best():
    problem = er.problem(er.Laplace(0, 1), er.Laplace(1, 1), loss=[[0, 3], [1, 0]])
    with pytest.raises(er.Undecided, match="no ratio rule is best"):
        er.minimax(problem, rules="ratio")


def test_densities_beyond_the_table_of_integrals():
    logistic = ref.Reference(
        er.density(lambda x: er.exp(-x) / (1 + er.exp(-x)) ** 2, -math.inf, math.inf),
        lambda x: 1 / (4 * mp.cosh(x / 2) ** 2),
        lambda x: 1 / (1 + mp.exp(-x)),
    )
    lognormal = ref.Reference(
        er.density(lambda x: er.exp(-(er.log(x) ** 2) / 2) / (x * er.sqrt(2 * er.pi)), 0, math.inf),
        lambda x: mp.npdf(mp.log(x)) / x if x > 0 else 0,
        lambda x: mp.ncdf(mp.log(x)) if x > 0 else 0,
        (mp.zero,),
    )
    for first, second in (logistic, ref.normal(0, 1)), (lognormal, ref.exponential(0, 1)):
        found = er.bayes(er.problem(first.law, second.law), 0.5).risk
        assert close(found, ref.bayes_risk(first, second, 0.5, 0.5))


def test_parameters_give_piecewise_answers():
    p = er.parameter("p", low=0, high=1)
    problem = er.problem(er.Exponential(1), er.Exponential(2))
    risk = er.bayes(problem, p).risk
    assert risk.expr.is_Piecewise
    for point in "1/3", "2/3", "9/10":
        assert risk.at(p=point) == er.bayes(problem, point).risk


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("minimax(problem(Normal(0, 1), Normal(1, 1)))", "decide F1 when x <= 1/2"),
        (
            "minimax(problem(Normal(0, 1), Normal(0, 2), n=5))",
            "decide F1 when sum(x^2) <= 8.06028...",
        ),
        ("bayes(problem(Poisson(1), Geometric(1/2)), 1/2)", "decide F1 when 1 <= x <= 2"),
        ("bayes(problem(Normal(0, 1), Normal(0, 2)), 1/3)", "always decide F2"),
        (
            "neyman_pearson(problem(Geometric(1/2), Geometric(1/3)), 3/16)",
            "decide F1 when x <= 1; decide F1 with probability 1/2 when x = 2",
        ),
    ],
)
def test_rules_describe_themselves(text, expected):
    assert repr(value(text).rule) == expected


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: er.Normal(0, 0), "the sd of Normal must be positive"),
        (lambda: er.Uniform(1, 1), "must be above its low"),
        (lambda: er.Geometric(2), "at most 1"),
        (lambda: er.density(lambda x: 2 * x, -1, 1), "negative for x between -1 and 0"),
        (lambda: er.density(lambda x: 2 * x, 0, 2), "integrates to 4, not 1"),
        (lambda: er.density(lambda x: 1 / x, 1, math.inf), "infinite integral"),
        (lambda: er.density(lambda x: 1 / (2 * x**2), -1, 1), "infinite integral"),
        (lambda: er.density(er.sqrt, -1, 1), "undefined for x between -1 and 0"),
        (lambda: er.density(lambda x: 1, 1, 0), "must be below its high end"),
        (lambda: er.density(lambda x: math.exp(-x), 0, math.inf), "exactrisk's own functions"),
        (lambda: er.density(lambda x: 1 if x < 1 else 0, 0, 2), "abs, min and max"),
        (lambda: er.problem(er.Normal(0, 1), er.Poisson(1)), "continuous and F2 is discrete"),
        (lambda: value("risks(problem(Poisson(1), Poisson(2)), {1/2})"), "not an outcome"),
        (lambda: value("risks(problem(Poisson(1), Poisson(2), n=2), {x < 1})"), "use total"),
        (lambda: value("risks(problem(Normal(0, 1), Normal(1, 1)), {log(x) > 0})"), "undefined"),
        (lambda: value("risks(problem(Normal(0, 1), Normal(1, 1)), rule([1, 2]))"), "infinitely"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(er.InputError, match=message):
        build()

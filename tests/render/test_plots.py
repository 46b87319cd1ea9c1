import math
import subprocess
import sys
from fractions import Fraction
from itertools import product
from statistics import NormalDist

import pytest
from matplotlib.figure import Figure

import exactrisk as er
from exactrisk.render.plots.canvas import saver
from exactrisk.render.plots.risk_sets import bayes_points, outline
from tests.render.samples import HOSTILE

AKAIKE = er.problem([0.2, 0.2, 0.6], [0.1, 0.4, 0.5])
ROBBINS = er.problem(er.Normal(1, 1), er.Normal(-1, 1))
COINS = er.problem(er.Bernoulli(0.5), er.Bernoulli(0.7))
PHI = NormalDist().cdf


def points(figure, name=""):
    lines = figure.axes[0].lines
    line = next(line for line in lines if line.get_label().startswith(name))
    return [(round(float(x), 9), round(float(y), 9)) for x, y in line.get_xydata()]


def test_akaikes_risk_set():
    figure = er.plot(AKAIKE)
    assert isinstance(figure, Figure)
    masses = list(zip([2, 2, 6], [1, 4, 5], strict=True))
    expected = set()
    for taken in product([0, 1], repeat=3):
        first, second = (sum(t * m[k] for t, m in zip(taken, masses, strict=True)) for k in (0, 1))
        expected.add(((10 - first) / 10, second / 10))
    assert set(points(figure, "all 8 subsets")) == expected
    assert set(points(figure, "ratio rules")) == {(1, 0), (0.8, 0.1), (0.2, 0.6), (0, 1)}
    assert points(figure, "minimax, ratio") == [(0.2, 0.6)]
    assert points(figure, "minimax, deterministic") == [(0.4, 0.5)]
    assert points(figure, "minimax, randomised:\nrisk = 23/55") == [(0.418181818,) * 2]
    assert "{1, 3}" in [text.get_text() for text in figure.axes[0].texts]


@pytest.mark.parametrize("loss", [None, [[0, 3, 1], [4, 0, 1]], [[2, 5], [1, 3]]])
def test_the_outline_is_the_hull_of_all_rules(loss):
    problem = er.problem([0.5, 0.3, 0.2], [0.1, 0.3, 0.6], loss=loss)
    edge = outline(problem, bayes_points(problem))
    rules = [tuple(map(float, each.risks)) for each in er.all_rules(problem)]
    for angle in range(0, 360, 7):
        a, b = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        reach = [max(a * x + b * y for x, y in each) for each in (edge, rules)]
        assert reach[0] == pytest.approx(reach[1])


def test_a_large_problem_says_that_its_subsets_are_left_out():
    figure = er.plot(er.problem(er.Bernoulli(0.5), er.Bernoulli(0.7), n=30))
    assert "(too many subsets to draw)" in figure.axes[0].get_legend_handles_labels()[1]


def test_the_bayes_risk_keeps_to_the_exact_one():
    for p, risk in points(er.plot(ROBBINS, "bayes-risk"), "Bayes risk")[1:-1:5]:
        c = math.log((1 - p) / p) / 2
        assert risk == pytest.approx(p * PHI(c - 1) + (1 - p) * PHI(-c - 1), abs=5e-4)


def regions(figure):
    patches = [at for at in figure.axes[0].patches if at.get_zorder() == 0]
    return [(at.get_x(), at.get_x() + at.get_width(), at.get_height()) for at in patches]


def test_densities_stand_over_the_regions_of_the_rule():
    figure = er.plot(er.bayes(ROBBINS, 0.25))
    assert all(
        y == pytest.approx(NormalDist(1).pdf(x), abs=1e-8) for x, y in points(figure, "$F_{1")
    )
    first, second = regions(figure)
    assert first[0] == pytest.approx(math.log(3) / 2) == second[1]
    assert (2.5, 3.5, pytest.approx(7 / 11)) in regions(er.plot(er.minimax(AKAIKE), "densities"))
    counts = er.bayes(er.problem(er.Poisson(1), er.Poisson(3)), 0.5)
    assert regions(er.plot(counts))[0] == (-0.5, 1.5, 1)


def test_the_plots_of_a_sequential_rule():
    rule = er.sprt(COINS, eps=0.25, horizon=12)
    accepting = [(at.n, at.accept) for at in rule.boundaries if at.accept is not None]
    assert set(accepting) <= set(points(er.plot(rule)))
    assert dict(points(er.plot(rule, "operating")))[0.7] == pytest.approx(float(rule.error2))
    result = er.operating(rule, er.Bernoulli(0.6))
    assert dict(points(er.plot(result, "mean-n")))[0.6] == pytest.approx(float(result.mean_n))
    bars = er.plot(result).axes[0].patches
    mean = sum(bar.get_center()[0] * bar.get_height() for bar in bars)
    assert mean == pytest.approx(float(result.mean_n))


def test_compound_curves():
    figure = er.plot(ROBBINS, n=4)
    assert points(figure, "simple rule: $\\Phi(-1)$") == [(p, round(PHI(-1), 9)) for p in (0, 1)]
    assert dict(points(figure, "$p$ known"))[0.1] == pytest.approx(0.0700607, abs=1e-7)
    plugin = dict(points(figure, "plug-in rule: $h(p, 4)$"))
    assert list(plugin) == [0, 0.25, 0.5, 0.75, 1]
    assert plugin[0.25] == pytest.approx(float(er.compound_risk(ROBBINS, 4, Fraction(1, 4))))


def test_a_graph_keeps_to_its_range_and_is_broken_at_a_jump():
    x = er.parameter("x", low=0, high=3)
    drawn = points(er.plot(er.floor(x)))
    assert all(0 <= at <= 3 and y == math.floor(at) for at, y in drawn if not math.isnan(y))
    assert sum(math.isnan(y) for at, y in drawn if 0.5 < at < 2.5) == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ending", ["svg", "pdf", "png"])
def test_outcomes_stay_text_and_a_file_is_the_same_each_time(tmp_path, ending):
    laws = [er.counts(weights, outcomes=HOSTILE) for weights in ([1] * 6, [1, 2, 3, 4, 5, 6])]
    files = [tmp_path / f"{name}.{ending}" for name in "ab"]
    for file in files:
        saver(file)(er.plot(er.problem(*laws), "densities"))
    assert files[0].read_bytes() == files[1].read_bytes()
    assert b"<script" not in files[0].read_bytes()


@pytest.mark.parametrize(
    ("value", "options", "message"),
    [
        (Fraction(1, 2), {}, "a plot takes a problem"),
        (AKAIKE, {"kind": "density"}, "did you mean densities"),
        (AKAIKE, {"kind": "compound"}, "needs n"),
        (AKAIKE, {"over": (0, 1)}, "a range belongs to the graph"),
        (er.problem([1, 0], [0, 1], [0.5, 0.5]), {"kind": "risk-set"}, "for two laws"),
    ],
)
def test_refusals(value, options, message):
    with pytest.raises(er.InputError, match=message):
        er.plot(value, **options)


def test_a_plot_shows_itself_and_leaves_pyplot_alone():
    code = """if True:
        import sys, matplotlib, exactrisk as er
        settings = lambda: list(dict.items(matplotlib.rcParams))  # reading one may load pyplot
        before = settings()
        assert er.plot(er.Normal(0, 1))._repr_png_().startswith(b"\\x89PNG")
        assert "matplotlib.pyplot" not in sys.modules and settings() == before
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_risk_set_for_three_actions_has_no_ratio_rules():
    figure = er.plot(er.problem([0.2, 0.8], [0.8, 0.2], loss=[[0, 1, 0.1], [1, 0, 0.1]]))
    assert points(figure, "minimax, deterministic") == [(0.1, 0.1)]
    assert not any("ratio" in line.get_label() for line in figure.axes[0].lines)


def test_long_outcomes_are_numbered_in_a_risk_set():
    laws = ({"acceptable": p, "defective": 1 - p} for p in (Fraction(1, 5), Fraction(1, 2)))
    axes = er.plot(er.problem(*laws)).axes[0]
    assert "{1, 2}" in [text.get_text() for text in axes.texts]
    assert "1: acceptable\n2: defective" in axes.get_legend_handles_labels()[1]


def test_a_last_look_that_draws_lots_is_marked():
    problem = er.problem(er.Bernoulli(0.3), er.Bernoulli(0.7))
    figure = er.plot(er.sprt(problem, eps=0.1, horizon=6, final="minimax"))
    assert points(figure, "by lot: $P$(decide $F_1$) = 1/2") == [(6, 3)]

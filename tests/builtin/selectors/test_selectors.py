import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import f_oneway
from sklearn.metrics import mutual_info_score

import fdagui
from fdagui.plugin import Target
from fdagui_builtin.selectors import Maxima, Mrmr, Rkvs
from fdagui_builtin.selectors.maxima import local_maxima

seeds = st.integers(0, 10_000)
classes = st.sampled_from([0, 2, 4])
MEASURES = Mrmr.parameters()["measure"].choices


def problem(seed, classes, ties=True, curves=28, points=40):
    """Random walks on an uneven grid; no classes means a numeric target."""
    rng = np.random.default_rng(seed)
    codes = np.arange(curves) % max(classes, 2)
    values = rng.normal(size=(curves, points)).cumsum(axis=1) + np.outer(codes, rng.random(points))
    numbers = values[:, 3] + rng.normal(size=curves)
    if ties:
        values, numbers = values.round(), numbers.round()
    target = Target("y", codes, tuple("abcd"[:classes])) if classes else Target("y", numbers)
    return rng.uniform(0.1, 2, points).cumsum(), values, target


def distances(variable):
    if isinstance(variable, Target) and variable.classes:
        matrix = 1.0 * (variable.values[:, None] != variable.values)
    else:
        values = getattr(variable, "values", variable)
        matrix = np.abs(values[:, None] - values)
    return matrix - matrix.mean(axis=0) - matrix.mean(axis=1, keepdims=True) + matrix.mean()


def three_states(values):
    return np.digitize((values - values.mean()) / values.std(), [-0.5 - 1e-9, 0.5 + 1e-9])


def dependence(measure, x, other):
    """The definitions. `other` is a Target for relevance and a column for redundancy."""
    relevance = isinstance(other, Target)
    coded = relevance and bool(other.classes)
    y = other.values if relevance else other
    if measure.startswith("distance"):
        a, b = distances(x), distances(other)
        scale = np.sqrt((a * a).mean() * (b * b).mean()) if measure.endswith("correlation") else 1
        return (a * b).mean() / scale
    if measure == "mutual_information":
        return mutual_info_score(three_states(x), y if coded else three_states(y))
    if coded:
        means = np.array([x[y == code].mean() for code in y])
        groups = [x[y == code] for code in np.unique(y)]
        return f_oneway(*groups).statistic if measure == "f_statistic" else means.std() / x.std()
    r = abs(np.corrcoef(x, y)[0, 1])
    return r**2 * (len(x) - 2) / (1 - r**2) if relevance and measure == "f_statistic" else r


def greedy(score, width, count):
    chosen = []
    for _ in range(count):
        scores = np.array([-np.inf if j in chosen else score(j, chosen) for j in range(width)])
        chosen.append(int((scores >= scores.max() - 1e-10 * abs(scores.max())).argmax()))
    return chosen


@pytest.mark.parametrize("name", ["tecator", "gunpoint"])
@pytest.mark.parametrize(
    ("key", "method"),
    [
        ("rkvs", Rkvs(points=5)),
        ("maxima_hunting_window_3", Maxima(points=5, window=3)),
        ("mrmr_difference", Mrmr(points=5)),
        ("mrmr_quotient", Mrmr(points=5, criterion="quotient")),
    ],
)
def test_selected_points_equal_the_reference(
    samples, reference_values, fit_step, name, key, method
):
    data = fdagui.read(samples / f"{name}.csv")
    fit = fit_step(method, data.curves, data.target("class"))
    assert fit.positions.tolist() == reference_values[name][key]
    if key != "rkvs":
        largest = reference_values[name]["largest_squared_distance_correlation"]
        assert fit.relevance.max() == pytest.approx(largest, rel=1e-9)


@given(seed=seeds, classes=classes)
def test_rkvs_maximises_its_criterion_at_each_step(on_grid, fit_step, seed, classes):
    x, values, target = problem(seed, classes, points=15)
    if classes:
        means = np.array([values[target.values == code].mean(axis=0) for code in target.values])
        within, between = np.cov((values - means).T), np.cov(means.T)
    else:
        within, link = np.cov(values.T), np.cov(values.T, target.values)[-1, :-1]
        between = np.outer(link, link)

    def criterion(j, chosen):
        block = np.ix_([*chosen, j], [*chosen, j])
        return np.trace(np.linalg.solve(within[block], between[block]))

    fit = fit_step(Rkvs(points=5), on_grid(x, values), target)
    assert fit.columns.tolist() == greedy(criterion, 15, 5)


def test_rkvs_with_brownian_covariance_needs_only_the_means(on_grid, fit_step):
    x = np.sort(np.append(0, np.random.default_rng(0).random(20)))
    trend = np.sin(9 * x) * x
    values = np.array([-x, x, trend - x, trend + x])
    target = Target("y", np.array([0, 0, 1, 1]), ("a", "b"))

    def criterion(j, chosen):
        at = [*chosen, j]
        return j and trend[at] @ np.linalg.solve(np.minimum.outer(x[at], x[at]), trend[at])

    fit = fit_step(Rkvs(points=6, covariance="brownian"), on_grid(x, values), target)
    assert fit.columns.tolist() == greedy(criterion, len(x), 6)


def test_rkvs_takes_a_perfect_separator_and_never_a_copy(on_grid, fit_step):
    x, values, target = problem(0, 2, ties=False, points=6)
    values[:, 1] = 3 * values[:, 0]
    assert sorted(fit_step(Rkvs(points=6), on_grid(x, values), target).columns) == [0, 2, 3, 4, 5]
    values[:, 4] = values[:, 5] = target.values
    assert fit_step(Rkvs(points=6), on_grid(x, values), target).columns.tolist() == [4]


@given(seed=seeds, classes=classes, window=st.integers(1, 5))
def test_maxima_equal_their_definition(on_grid, fit_step, seed, classes, window):
    x, values, target = problem(seed, classes)
    heights = np.array([dependence("distance_correlation", c, target) for c in values.T])
    peaks = [
        j for j in range(40) if heights[j] == heights[max(j - window, 0) : j + window + 1].max()
    ]
    fit = fit_step(Maxima(points=40, window=window), on_grid(x, values), target)
    assert fit.relevance == pytest.approx(heights, abs=1e-12)
    assert fit.columns.tolist() == sorted(peaks, key=lambda j: -heights[j])


@pytest.mark.parametrize(("heights", "peak"), [([0, 5, 5, 0], 1), ([5, 1, 0], 0), ([0, 1, 5], 2)])
def test_a_plateau_or_an_end_is_one_maximum(heights, peak):
    assert np.flatnonzero(local_maxima(np.array([heights], float), 1)).tolist() == [peak]


def test_maxima_do_not_reach_across_channels_or_cuts(on_grid, fit_step):
    _, values, target = problem(0, 2, ties=False, points=8)
    curves = on_grid([0, 1, 5, 6], values, breaks=(2,))
    fit = fit_step(Maxima(points=8, window=8), curves, target)
    assert sorted(fit.columns // 2) == [0, 1, 2, 3]


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("criterion", ["difference", "quotient"])
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_mrmr_equals_its_definition(on_grid, fit_step, measure, criterion, classes):
    x, values, target = problem(classes, classes, points=60)
    columns = values.T / np.sqrt(values.var(axis=0).mean())
    scaled = target if classes else Target("y", target.values / target.values.std())
    relevance = [dependence(measure, column, scaled) for column in columns]

    def score(j, chosen):
        if not chosen:
            return relevance[j]
        redundancy = np.mean([dependence(measure, columns[j], columns[k]) for k in chosen])
        return relevance[j] - redundancy if criterion == "difference" else relevance[j] / redundancy

    method = Mrmr(points=4, measure=measure, criterion=criterion)
    fit = fit_step(method, on_grid(x, values * 1e-9), target)
    assert fit.relevance == pytest.approx(relevance, rel=1e-8, abs=1e-12)
    assert fit.columns.tolist() == greedy(score, 60, 4)


@pytest.mark.parametrize(
    "method", [Rkvs(points=9), Maxima(points=9), *(Mrmr(points=9, measure=m) for m in MEASURES)]
)
def test_a_constant_point_has_no_relevance_and_is_never_selected(on_grid, fit_step, method):
    x, values, target = problem(1, 2, points=5)
    values[:, 0], values[:, 3] = 0.1, 0
    fit = fit_step(method, on_grid(x, values), target)
    assert fit.relevance[[0, 3]].tolist() == [0, 0]
    assert not {0, 3} & set(fit.columns)
    assert fit.settled()["points"] == len(fit.columns)


@pytest.mark.parametrize("classes", [0, 2])
@pytest.mark.parametrize("wild", [1e5, 1e9])
def test_distance_correlation_is_exact_beside_a_wild_value(on_grid, fit_step, classes, wild):
    x, values, target = problem(0, classes, ties=False, curves=300, points=4)
    values[7] = wild
    relevance = fit_step(Maxima(points=1), on_grid(x, values), target).relevance
    expected = [dependence("distance_correlation", column, target) for column in values.T]
    assert relevance == pytest.approx(expected, rel=1e-10)

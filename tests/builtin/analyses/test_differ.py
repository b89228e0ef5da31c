from itertools import permutations, product

import numpy as np
import pytest
from scipy import stats

import fdagui
from fdagui import Dataset, InputError
from fdagui.data import edits


def differ(values, by, who=None, **fields):
    columns = {"by": by} if who is None else {"by": by, "who": who}
    group = "none" if who is None else "who"
    return fdagui.analyse(
        "differ", Dataset.from_arrays(values, None, columns), by="by", group=group, **fields
    )


def repeated_measures_f(cube):
    """(subjects, conditions, points)"""
    subjects = len(cube)
    centred = cube - cube.mean(axis=1, keepdims=True)
    effect = centred.mean(axis=0)
    error = ((centred - effect) ** 2).sum(axis=(0, 1)) / (subjects - 1)
    return subjects * (effect**2).sum(axis=0) / error


def small_case(design, y):
    """The columns, and the statistic under every relabelling, the true one first."""
    if design == "paired":
        flips = product((1, -1), repeat=6)
        every = [stats.ttest_1samp((y[1::2] - y[::2]) * np.c_[list(f)], 0)[0] for f in flips]
        return (np.arange(12) % 2, np.arange(12) // 2), every
    if design == "repeated":
        cube, orders = y.reshape(4, 3, -1), product(permutations(range(3)), repeat=4)
        every = [repeated_measures_f(cube[np.c_[0:4], list(order)]) for order in orders]
        return (np.arange(12) % 3, np.arange(12) // 3), every
    if design == "number":
        x = np.array([0.1, 0.5, 0.7, 1.9, 2.2])
        r = [np.corrcoef(order, y[:5].T)[0, 1:] for order in permutations(x)]
        return (x,), [each * np.sqrt(3 / (1 - each**2)) for each in r]
    labels = (0, 0, 1, 1, 2, 2) if design == "three groups" else (0, 0, 0, 1, 1, 1, 1, 1)
    orders = np.array(sorted(set(permutations(labels))))
    groups = [[y[: len(labels)][order == k] for k in sorted(set(labels))] for order in orders]
    if design == "three groups":
        return (labels,), [stats.f_oneway(*each)[0] for each in groups]
    return (labels,), [stats.ttest_ind(b, a)[0] for a, b in groups]


@pytest.mark.parametrize("design", ["two groups", "three groups", "number", "paired", "repeated"])
def test_small_cases_agree_with_full_enumeration(wiggles, design):
    y = wiggles(np.random.default_rng(0), 12)[:, ::8]
    columns, every = small_case(design, y)
    result = differ(y[: len(columns[0])], *columns, alpha=0.2)
    largest = np.abs(every).max(axis=1)
    assert result.summary["permutations"] == len(largest)
    assert result.statistic[0] == pytest.approx(every[0])
    expected = (largest[:, None] >= np.abs(every[0]) * (1 - 1e-9)).mean(axis=0)
    assert result.p_values[0] == pytest.approx(expected)
    assert result.threshold == pytest.approx(np.quantile(largest, 0.8, method="inverted_cdf"))


@pytest.mark.parametrize(
    ("name", "by", "threshold", "regions"),
    [
        ("grf_speed", "condition", 6.40, [(1, 99)]),
        ("grf_speed", "speed", 3.06, [(1, 29), (31, 64), (68, 89), (94, 99)]),
        ("knee_flexion", "factor_a", 2.81, []),
        ("knee_flexion", "factor_b", 2.80, [(19, 30)]),
    ],
)
def test_thresholds_and_regions_are_those_of_spm1d(shared, name, by, threshold, regions):
    data = fdagui.read(shared / f"data/benchmark/test_{name}.csv.gz")
    summary = fdagui.analyse("differ", data, by=by, permutations=30_000).summary
    assert summary["threshold"] == pytest.approx(threshold, rel=0.03)
    found = [(each["start"], each["stop"]) for each in summary["regions"]]
    assert np.ravel(found) == pytest.approx(np.ravel(regions), abs=1)


def test_subjects_are_permuted_and_not_their_trials(wiggles):
    rng, who, alarms = np.random.default_rng(0), np.arange(12).repeat(4), []
    for _ in range(100):
        values = wiggles(rng, 12)[who] + 0.2 * wiggles(rng, 48)
        data = Dataset.from_arrays(values, None, {"by": who % 2, "animal": who})
        summary = fdagui.analyse("differ", data, by="by", permutations=199).summary
        alarms.append(summary["p_value"] <= 0.05)
    assert summary["samples"] == 12 and 0.01 < np.mean(alarms) < 0.1


def test_a_region_names_its_channel_and_the_effect_keeps_its_units(wiggles, peak):
    rng, by = np.random.default_rng(0), np.arange(40) % 2
    values = np.dstack([1e6 * wiggles(rng, 40), 0.1 * wiggles(rng, 40) + 2 * np.c_[by] * peak(20)])
    [region] = differ(values, by).summary["regions"]
    assert (region["channel"], region["peak"]) == ("channel 2", pytest.approx(20, abs=1))
    assert region["start"] < 20 < region["stop"] and 1.4 < region["effect"] < 2.1


def test_each_subjects_slope_counts_once(wiggles, peak):
    rng, who = np.random.default_rng(0), np.arange(8).repeat(6)
    speed = np.tile(np.linspace(1, 2, 6), 8) + rng.normal(0, 0.1, 48)
    values = 5 * wiggles(rng, 8)[who] + 0.05 * wiggles(rng, 48) + 3 * np.c_[speed] * peak(10)
    result = differ(values, speed, who)
    own = [(speed[who == k], values[who == k]) for k in range(8)]
    slopes = [np.polyfit(x, y, 1)[0] for x, y in own]
    assert result.statistic[0] == pytest.approx(stats.ttest_1samp(slopes, 0)[0])
    assert (result.samples, result.summary["p_value"]) == (8, 2 / 256)


def test_a_small_group_that_varies_more_gets_welchs_test(wiggles):
    by = np.arange(40) < 10
    values = wiggles(np.random.default_rng(0), 40) * np.c_[1 + 2 * by] + np.c_[by]
    pooled = 2 * stats.t.sf(np.abs(differ(values, by).statistic[0]), 38)
    welch = stats.ttest_ind(values[by], values[~by], equal_var=False).pvalue
    assert pooled == pytest.approx(welch, rel=0.05)


def test_a_column_of_subjects_makes_the_test_paired_unasked(wiggles):
    rng, cell = np.random.default_rng(0), np.arange(14).repeat(4)
    for _ in range(10):
        values = wiggles(rng, 7)[cell // 2] + 0.3 * wiggles(rng, 14)[cell] + 0.1 * wiggles(rng, 56)
        data = Dataset.from_arrays(values, None, {"by": cell % 2, "Person": cell // 2})
        summary = fdagui.analyse("differ", data, by="by").summary
        assert (summary["samples"], summary["paired"]) == (7, True)


def test_three_against_three_are_too_few(wiggles, peak):
    by = np.arange(6) % 2
    result = differ(wiggles(np.random.default_rng(0), 6) + 100 * np.c_[by] * peak(20), by)
    assert (result.summary["p_value"], result.summary["regions"]) == (0.1, [])
    assert [each["code"] for each in result.cautions] == ["too_few_samples"]


def test_a_class_measured_on_its_own_day_is_doubtful(wiggles):
    rng, day = np.random.default_rng(0), np.arange(40) // 20
    columns = {"by": np.array(["a", "b"])[day], "day": np.array(["2024-01-02", "2024-03-04"])[day]}
    data = Dataset.from_arrays(wiggles(rng, 40) + 3 * np.c_[day], None, columns)
    assert fdagui.analyse("differ", data, by="by").evidence == "doubtful"


def test_a_difference_made_by_excluding_curves_is_doubtful(wiggles):
    values, by = wiggles(np.random.default_rng(0), 80), np.arange(80) % 2
    disagreeing = np.flatnonzero((values[:, 20] > 0) == by)
    data = edits.exclude(Dataset.from_arrays(values, None, {"by": by}), disagreeing)
    result = fdagui.analyse("differ", data, by="by")
    assert (result.evidence, [each["code"] for each in result.cautions]) == (
        "doubtful",
        ["excluded"],
    )
    for answer, evidence in ((True, "clear"), (False, "unclear")):
        answered = data.answering({result.question.key: answer})
        assert fdagui.analyse("differ", answered, by="by").evidence == evidence


def test_excluding_a_faulty_scan_raises_no_doubt(wiggles):
    values, by = wiggles(np.random.default_rng(0), 20), np.arange(20) % 2
    values[:, 20] += 4 * values.std() * by
    values[[0, 2, 4, 6, 8]] += 1000
    data = edits.exclude(Dataset.from_arrays(values, None, {"by": by}), [0, 2, 4, 6, 8])
    assert fdagui.analyse("differ", data, by="by").evidence == "clear"


def test_features_are_tested_by_name(samples):
    data = fdagui.read(samples / "tecator.csv")
    steps = "band(start=920, stop=940, baseline=line, more=960..1000)"
    result = fdagui.analyse("differ", data, by="class", steps=steps, permutations=199).complete()
    assert result.summary["regions"][0]["feature"] == "area 920 to 940"


def test_nothing_to_compare_is_refused(wiggles):
    values = wiggles(np.random.default_rng(0), 6)
    with pytest.raises(InputError, match="only one value"):
        differ(values, ["a"] * 6)
    with pytest.raises(InputError, match="only one independent sample"):
        differ(values, list("aaabbb"), [1, 1, 1, 2, 2, 2])

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score, silhouette_score

import fdagui
from fdagui import Dataset
from fdagui.data import edits


def view(result, key):
    return next(each for part in result.sections for each in part.views if each.key == key)


def test_variances_are_those_of_scikit_fda(samples, reference_values):
    result = fdagui.analyse("explore", fdagui.read(samples / "tecator.csv"), components=3)
    expected = reference_values["tecator"]["fpca_eigenvalues"][:3]
    assert result.scores.var(axis=0, ddof=1) == pytest.approx(expected, rel=1e-4)
    assert len(result.summary["explained"]) == len(result.summary["curves"][0]["scores"]) == 3


@pytest.mark.parametrize("odd", [1, 12])
def test_outliers_neither_hide_nor_move_the_limits(wiggles, peak, odd):
    values = wiggles(np.random.default_rng(0), 100)
    clean = fdagui.analyse("explore", Dataset.from_arrays(values))
    values[:odd] += peak(30)
    values[-1] *= 1000
    result = fdagui.analyse("explore", Dataset.from_arrays(values))
    assert not clean.distances.unusual.any()
    marked = [k for k, each in enumerate(result.summary["curves"]) if each["unusual"]]
    assert marked == [*range(odd), 99]
    assert result.distances.limits == pytest.approx(clean.distances.limits, rel=0.3)
    low, _, high = next(row[2] for row in view(result, "unusual").cells if row[0] == "1").split()
    assert 26 <= float(low) <= 30 <= float(high) <= 34


def test_a_batch_effect_is_named_and_any_pair_of_scores_has_its_ellipse(wiggles, peak):
    rng, day = np.random.default_rng(0), np.arange(200) % 2
    columns = {"day": np.array(["Mon", "Tue"])[day], "age": rng.normal(size=200)}
    data = Dataset.from_arrays(wiggles(rng, 200) + 20 * np.c_[day] * peak(9), None, columns)
    result = fdagui.analyse("explore", edits.exclude(data, [3]))
    assert "Component 1 follows 'day'" in result.verdict and "age" not in result.verdict
    assert np.isnan(result.columns["PC1"][3]) and len(result.summary["curves"]) == 199
    scores = view(result, "scores")
    ring, points = scores.showing(*list(scores.variables)[1:3], "age", True).layers
    limit = 2 * 198 / 197 * stats.f.ppf(0.95, 2, 197)
    assert (ring.x / points.x.std(ddof=1)) ** 2 + (
        ring.y / points.y.std(ddof=1)
    ) ** 2 == pytest.approx(limit)
    assert points.texts[2:4] == ("3", "5")


@pytest.mark.parametrize("copies", [1, 3])
def test_one_cloud_has_no_groups(wiggles, copies):
    rng, found = np.random.default_rng(0), []
    for seed in range(20):
        values = wiggles(rng, 24).repeat(copies, axis=0) + 0.2 * wiggles(rng, 24 * copies)
        found.append(fdagui.analyse("cluster", Dataset.from_arrays(values), seed=seed))
    none = [each for each in found if each.summary["clusters"] == 1]
    assert len(none) >= 18 and (none[0].headline, none[0].columns) == ("No groups", {})


@pytest.mark.parametrize("method", ["kmeans", "hierarchical"])
@pytest.mark.parametrize("groups", [2, 5])
def test_clear_groups_are_found_despite_a_stray(wiggles, peak, groups, method):
    kinds = np.arange(61) % groups
    values = 0.2 * wiggles(np.random.default_rng(0), 61) + 3 * peak(np.c_[5 + 7 * kinds])
    values[60] += 50
    result = fdagui.analyse("cluster", Dataset.from_arrays(values), method=method)
    assert adjusted_rand_score(kinds[:60], result.labels[:60]) == 1
    assert (result.stability > 0.85).all() and "61" in result.cautions[0]["text"]
    peer = silhouette_score(result.scores[:60], kinds[:60])
    assert result.support.silhouettes[groups - 2] == pytest.approx(peer)


def test_groups_drawn_out_by_scatter_are_not_cut_across(samples):
    data = fdagui.read(samples / "coffee_origin_ftir.csv")
    result = fdagui.analyse("cluster", Dataset.from_arrays(data.values, data.x))
    assert adjusted_rand_score(data.columns["class"], result.columns["cluster"]) == 1


def test_groups_that_were_asked_for_are_not_called_real(wiggles):
    data = Dataset.from_arrays(wiggles(np.random.default_rng(0), 50))
    result = fdagui.analyse("cluster", data, clusters=4)
    assert result.summary["clusters"] == 4 and "no groups at all" in result.verdict
    assert result.stability.min() < 0.75


@pytest.mark.parametrize("name", ["bone", "geneexp"])
def test_sparse_curves_are_explored_grouped_and_tested(shared, name):
    data = fdagui.read(shared / f"data/reference/{name}.csv")
    for id in ("explore", "cluster"):
        assert len(fdagui.analyse(id, data).complete().summary["curves"]) == len(data)
    assert (
        fdagui.analyse("differ", data, by="class", permutations=199).complete().evidence == "clear"
    )

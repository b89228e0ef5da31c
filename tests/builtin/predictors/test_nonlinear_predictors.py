import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.special import softmax
from scipy.stats import norm
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from fdagui.plugin import Target, Task
from fdagui_builtin.classifiers.bayes import Bayes
from fdagui_builtin.classifiers.forest import Forest
from fdagui_builtin.classifiers.kda import Kda
from fdagui_builtin.classifiers.knn import Knn
from fdagui_builtin.classifiers.trees import binned, grow

DENSITIES = {
    "uniform": lambda u: 1.0 * (u <= 1),
    "normal": lambda u: np.exp(-(u**2) / 2),
    "epanechnikov": lambda u: (1 - u**2) * (u <= 1),
    "biweight": lambda u: (1 - u**2) ** 2 * (u <= 1),
    "triweight": lambda u: (1 - u**2) ** 3 * (u <= 1),
}


@pytest.mark.parametrize("kernel", DENSITIES)
def test_kda_gives_each_class_its_share_of_the_density(kernel, blobs, scaled):
    train, target, test = blobs(3)
    scores = Kda(kernel=kernel, bandwidth=1.5).fit(train, target, Task()).predict(test)
    known, new = scaled(train, test)
    masses = DENSITIES[kernel](cdist(new, known) / 1.5) @ target.matrix
    assert_allclose(softmax(scores, 1), masses / masses.sum(1, keepdims=True), atol=1e-5)


@pytest.mark.parametrize("kernel", DENSITIES)
def test_kda_falls_back_on_the_nearest_neighbour(kernel, blobs):
    train, target, test = blobs(3)
    scores = Kda(kernel=kernel, bandwidth=1e-4).fit(train, target, Task()).predict(test)
    assert (scores.argmax(1) == target.values[cdist(test, train).argmin(1)]).all()


def test_knn_agrees_with_scikit_learn(blobs):
    train, target, test = blobs(2)
    scores = Knn(neighbours=7).fit(train, target, Task()).predict(test)
    assert (
        scores.argmax(1) == KNeighborsClassifier(7).fit(train, target.values).predict(test)
    ).all()


@given(st.integers(0, 10**6), st.integers(1, 40))
def test_knn_gives_equal_distances_to_the_earlier_curve(seed, neighbours):
    rng = np.random.default_rng(seed)
    (train, test), y = rng.integers(3, size=(2, 30, 3)).astype(float), rng.normal(size=30)
    nearest = cdist(test, train).argsort(axis=1, kind="stable")[:, :neighbours]
    fit = Knn(neighbours=neighbours).fit(train, Target("y", y), Task())
    assert_allclose(fit.predict(test), y[nearest].mean(1))


def test_a_tied_vote_goes_to_the_nearest_curve():
    target = Target("class", np.array([1, 0, 0, 1]), ("a", "b"))
    fit = Knn(neighbours=4).fit(np.arange(4.0)[:, None], target, Task())
    assert fit.predict(np.array([[-1.0], [1.1]])).argmax(1).tolist() == [1, 0]


def test_bayes_multiplies_normal_densities_and_ignores_a_constant_feature(blobs):
    train, target, test = blobs(3)
    groups = [train[target.values == k] for k in range(3)]
    scatters = [len(group) * group.var(0) for group in groups]
    pooled = sum(scatters) / (len(train) - 3)
    expected = [
        len(group) * norm(group.mean(0), np.sqrt((scatter + pooled) / len(group))).pdf(test).prod(1)
        for group, scatter in zip(groups, scatters, strict=True)
    ]
    fit = Bayes().fit(np.insert(train, 0, 0.1, axis=1), target, Task())
    ours = softmax(fit.predict(np.insert(test, 0, 7.0, axis=1)), 1)
    assert_allclose(ours.T, expected / np.sum(expected, axis=0), atol=1e-8)


@given(st.integers(0, 10**6), st.sampled_from([0, 2, 4]), st.sampled_from([10, 90]))
def test_a_tree_first_makes_the_best_split_and_ends_pure(seed, classes, curves):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(curves, 4)).round(1)
    y = rng.permutation(curves) % classes if classes else rng.normal(size=curves)
    outputs, amounts = (y, np.ones(curves)) if classes else (np.zeros(curves, np.intp), y)
    cut, gains = binned(features, Task()), np.zeros(4)
    splits, values, _ = grow(
        cut.bins, cut.ranges, outputs, amounts, np.ones(curves, np.intp), 4, 1, 1, gains
    )
    responses = np.eye(classes)[y] if classes else y[:, None]
    left = features[:, splits[0]] <= values[0]
    impurity = sum(side.sum() * responses[side].var(0).sum() for side in (left, ~left))
    peer = (DecisionTreeClassifier if classes else DecisionTreeRegressor)(max_depth=1)
    tree = peer.fit(features, y).tree_
    assert impurity == pytest.approx(tree.impurity[1:] @ tree.n_node_samples[1:])
    assert gains.sum() == pytest.approx(curves * responses.var(0).sum())


def test_forest_votes_as_scikit_learns_does(blobs):
    train, target, test = blobs(3, curves=400)
    fit = Forest().fit(train, target, Task())
    peer = RandomForestClassifier(300, random_state=0).fit(train, target.values)
    assert abs(softmax(fit.predict(test), 1) - peer.predict_proba(test)).mean() < 0.025
    assert_allclose(fit.importance, peer.feature_importances_, atol=0.02)


def test_forest_predicts_numbers_as_scikit_learns_does(blobs):
    train, target, test = blobs(0, curves=400)
    fit = Forest(features=3).fit(train, target, Task())
    peer = RandomForestRegressor(300, max_features=3, random_state=0).fit(train, target.values)
    assert abs(fit.predict(test) - peer.predict(test)).mean() < 0.05 * target.values.std()

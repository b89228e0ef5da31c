import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline

import fdagui
from fdagui.plugin import Curves, Target, Task
from fdagui_builtin.classifiers.centroid import Centroid
from fdagui_builtin.classifiers.lda import Lda
from fdagui_builtin.classifiers.logistic import Logistic
from fdagui_builtin.classifiers.plsda import Plsda
from fdagui_builtin.classifiers.rkc import Rkc
from fdagui_builtin.regressors.pcr import Pcr
from fdagui_builtin.regressors.pls import Pls


def predicted(method, train, target, test):
    return method.fit(train, target, Task()).predict(test)


def means_and_pooled(features, target):
    means = np.array([features[target.values == k].mean(0) for k in range(len(target.classes))])
    residuals = features - means[target.values]
    return means, residuals.T @ residuals / (len(features) - len(means))


@pytest.mark.parametrize("width", [8, 200])
def test_pls_and_pcr_agree_with_scikit_learn(width, blobs):
    train, target, test = blobs(0, width=width)
    for ours, peer in (
        (Pls(components=6), PLSRegression(6, scale=False)),
        (Pcr(components=6), make_pipeline(PCA(6, svd_solver="full"), LinearRegression())),
    ):
        expected = peer.fit(train, target.values).predict(test)
        assert_allclose(predicted(ours, train, target, test), expected, rtol=1e-7)


def test_plsda_and_its_vip_agree_with_scikit_learn(blobs):
    train, target, test = blobs(3, width=12)
    fit = Plsda(components=4).fit(train, target, Task())
    peer = PLSRegression(4, scale=False, tol=1e-20, max_iter=10_000).fit(train, target.matrix)
    assert_allclose(fit.predict(test), peer.predict(test), atol=1e-6)
    explained = (peer.x_scores_**2).sum(0) * (peer.y_loadings_**2).sum(0)
    vip = np.sqrt(12 * peer.x_weights_**2 @ explained / explained.sum())
    assert_allclose(fit.profiles()["VIP"], vip, atol=1e-6)


@pytest.mark.parametrize("method", [Pls, Pcr])
def test_components_beyond_the_rank_give_least_squares(method, blobs):
    train, target, test = blobs(0, width=3)
    fit = method(components=9).fit(np.tile(train, 4), target, Task())
    assert fit.settled() == {"components": 3}
    assert_allclose(
        fit.predict(np.tile(test, 4)), LinearRegression().fit(train, target.values).predict(test)
    )


def test_pls_predicts_fat(samples):
    assert fdagui.evaluate(fdagui.read(samples / "tecator.csv"), "fat", "pls").metrics["rmse"] < 3


@pytest.mark.parametrize(("width", "shrinkage"), [(5, None), (5, 0.3), (100, 0.3)])
def test_lda_follows_fishers_formula(width, shrinkage, blobs):
    train, target, test = blobs(3, width=width)
    means, pooled = means_and_pooled(train, target)
    pooled += (shrinkage or 0) * pooled.diagonal().mean() * np.eye(width)
    offsets = test[:, None] - means
    distances = np.einsum("nki,ij,nkj->nk", offsets, np.linalg.inv(pooled), offsets)
    ours = predicted(Lda(shrinkage=shrinkage), train, target, test)
    assert_allclose(softmax(ours, 1), softmax(np.log(target.counts) - distances / 2, 1), atol=1e-9)


def test_lda_with_more_features_than_curves_is_not_sure_about_noise():
    rng = np.random.default_rng(0)
    target, confidence = Target("class", np.arange(20) % 2, ("a", "b")), []
    for _ in range(10):
        train, test = rng.normal(size=(2, 20, 200))
        confidence.append(softmax(predicted(Lda(), train, target, test), 1).max(1).mean())
    assert np.mean(confidence) < 0.7


def test_lda_uses_a_feature_that_varies_only_between_classes(blobs):
    train, target, _ = blobs(4, width=2)
    features = np.column_stack([train, 0.1 * target.values])
    scores = predicted(Lda(), features, target, features)
    assert (scores.argmax(1) == target.values).all()


@pytest.mark.parametrize(("classes", "width"), [(2, 5), (4, 5), (4, 90)])
def test_logistic_agrees_with_scikit_learn(classes, width, blobs, scaled):
    train, target, test = blobs(classes, width=width)
    known, new = scaled(train, test)
    # For two classes scikit-learn penalises the difference of their weights: twice as much.
    peer = LogisticRegression(C=200 if classes == 2 else 100, solver="newton-cg", tol=1e-12)
    ours = softmax(predicted(Logistic(penalty=0.01), train, target, test), 1)
    assert_allclose(ours, peer.fit(known, target.values).predict_proba(new), atol=1e-5)


def test_logistic_enters_a_small_but_telling_component_first():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(200, 4)) * [8, 4, 1, 0.2]
    target = Target("class", (features[:, 2] > 0).astype(int), ("a", "b"))
    accuracy = {}
    for entry, first in (("variance", 0), ("prediction", 2)):
        fit = Logistic(entry=entry, components=1).fit(features, target, Task())
        assert fit.entered.tolist() == [first]
        accuracy[entry] = np.mean(fit.predict(features).argmax(1) == target.values)
    assert accuracy["variance"] < 0.65 < 0.9 < accuracy["prediction"]


def test_logistic_is_finite_under_separation_with_no_penalty():
    features = np.arange(10.0)[:, None]
    target = Target("class", np.arange(10) // 5, ("a", "b"))
    scores = predicted(Logistic(penalty=0), features, target, features)
    assert abs(scores).max() < 1000
    assert (scores.argmax(1) == target.values).all()


@pytest.mark.parametrize("basis", ["principal", "pls"])
def test_centroid_is_the_nearer_mean_along_one_direction(basis, blobs):
    train, target, test = blobs(2, width=12)
    means, pooled = means_and_pooled(train, target)
    if basis == "pls":
        direction = PLSRegression(3, scale=False).fit(train, target.values).coef_.ravel()
    else:
        variances, modes = (part[..., -3:] for part in np.linalg.eigh(pooled))
        direction = modes @ ((means[1] - means[0]) @ modes / variances)
    margin = (test - means.mean(0)) @ direction
    ratio = (
        np.diff(predicted(Centroid(basis=basis, components=3), train, target, test))[:, 0] / margin
    )
    assert ratio[0] > 0
    assert_allclose(ratio, ratio[0], rtol=1e-6)


def test_centroid_shows_the_separation_beside_that_of_shuffled_classes(blobs):
    train, target, _ = blobs(2, width=12)
    (plot,) = Centroid().fit(train, target, Task()).views(train, target)
    true, shuffled = plot.layers[:2]
    means, pooled = means_and_pooled(train, target)
    variances, modes = np.linalg.eigh(pooled)
    assert_allclose(true.y, np.cumsum((((means[1] - means[0]) @ modes) ** 2 / variances)[::-1]))
    assert 0 < shuffled.y[0] < shuffled.y[-1] < true.y[-1] / 3


def test_rkc_reports_the_mahalanobis_distance_at_its_points(blobs):
    train, target, _ = blobs(3, width=12)
    fit = Rkc(points=4).fit(Curves(np.arange(12.0), train[:, None]), target, Task())
    means, pooled = means_and_pooled(train[:, fit.selection().columns], target)
    difference = means[2] - means[0]
    assert fit.distances[0, 2] ** 2 == pytest.approx(
        difference @ np.linalg.solve(pooled, difference)
    )


def test_rkc_comes_near_the_bayes_error_of_the_brownian_example():
    model = fdagui.fit(fdagui.simulate("brownian", curves=1000), "class", "rkc")
    test = fdagui.simulate("brownian", seed=1, curves=10_000)
    assert np.mean(model.predict(test) != test.columns["class"]) == pytest.approx(0.1587, abs=0.02)
    assert model.chains[0].steps[-1].fit.plug_in_error() == pytest.approx(0.1587, abs=0.03)

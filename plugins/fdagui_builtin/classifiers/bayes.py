"""Gaussian naive Bayes: class k scores log πₖ − ½ Σⱼ [(xⱼ − mₖⱼ)² / vₖⱼ + log vₖⱼ]."""

import numpy as np

from fdagui.plugin import Array, Classifier, PredictorFit, Target, Task
from fdagui_builtin.numerics.linear import column_means


class BayesFit(PredictorFit):
    centre: Array
    means: Array
    """(classes, features), from the centre."""
    precisions: Array
    """(classes, features): 1 / variance, or 0 for a feature that never varies."""
    intercept: Array
    separation: Array

    def predict(self, features: Array, /) -> Array:
        centred = features - self.centre
        linear = centred @ (self.means * self.precisions).T
        return linear - centred**2 @ self.precisions.T / 2 + self.intercept

    def profiles(self) -> dict[str, Array]:
        return {"share of variance between the classes": self.separation}


class Bayes(Classifier):
    """Weighs each feature's evidence on its own, as a bell curve for each class.

    Neighbouring points of a curve are far from independent, so it does best after a step that gives
    a few components or selected points. Each class's variance counts the pooled variance as one
    more curve, which lets very small classes take part.
    """

    id = "bayes"
    title = "Naive Bayes"
    citation = (
        "Hand, D. J. and Yu, K. (2001). Idiot's Bayes: not so stupid after all? "
        "International Statistical Review 69, 385–398."
    )

    def fit(self, features: Array, target: Target, task: Task, /) -> BayesFit:
        members, counts = target.matrix, target.counts[:, None]
        centre = column_means(features)
        centred = features - centre
        means = members.T @ centred / counts
        centred -= members @ means
        scatter = members.T @ np.square(centred, out=centred)
        within, between = scatter.sum(axis=0), (counts * means**2).sum(axis=0)
        total, spare = within + between, len(features) - len(counts)
        pooled = within / spare + 1e-9 * total / spare if spare else total / len(features)
        varying = total > 0
        variances = np.where(varying, (scatter + pooled) / counts, 1.0)
        precisions = varying / variances
        # Dividing by the mean over the classes changes no odds, and removes the units.
        spread = np.log(variances / variances.mean(axis=0)) + means**2 * precisions
        intercept = np.log(target.counts / len(target)) - spread.sum(axis=1) / 2
        return BayesFit(centre, means, precisions, intercept, between / np.where(varying, total, 1))

    def memory(self, curves: int, width: int) -> int:
        return 16 * curves * width

"""A predictor's loadings, weights and scores, and its regression vector on the processed curve."""

from dataclasses import replace

import numpy as np

from fdagui.data import Array, Curves, Target
from fdagui.plugin import Data, Line, Plot, Table, View, view_helpers
from fdagui.plugin.scatter import Scatter
from fdagui.predict.explain.importance import coefficient_views
from fdagui.predict.model.coefficients import coefficients_of
from fdagui.predict.model.recipe_model import RecipeModel
from fdagui.predict.validation.labelled import LabelledCurves
from fdagui.recipes.chain import Chain, as_input, transformed

_DRAWN = 4


def component_views(labelled: LabelledCurves, chain: Chain, data: Data) -> list[View]:
    """`data` are the training curves as the predictor gets them."""
    last, rows = chain.steps[-1], labelled.rows[labelled.training]
    latent = last.fit.latent(as_input(last.method, data))
    if latent is None or not len(latent.loadings):
        return []
    views: list[View] = []
    if len(latent.loadings) > 1:
        target: Target = labelled.target[labelled.training]
        scores = Scatter.of(
            "Scores",
            {f"component {k + 1}": each for k, each in enumerate(latent.scores.T)},
            rows,
            tuple(labelled.data.ids[row] for row in rows),
            {target.name: target},
            target.name,
            ellipse=True,
            caption="Components that were fitted to these curves' targets show a clearer pattern "
            "here than they will for new curves." * (latent.weights is not None),
            key="scores",
        )
        views.append(scores)
    meanings = {
        "Loadings": (latent.loadings, "The shape that each component stands for."),
        "Weights": (latent.weights, "Where each varies most with what is left of the target."),
    }
    for title, (vectors, meaning) in meanings.items():
        if vectors is not None and isinstance(data, Curves):
            views += _along_x(title, vectors / np.sqrt(data.flat_weights), data, meaning)
    return views


def _along_x(title: str, vectors: Array, curves: Curves, meaning: str) -> list[View]:
    axes, drawn = curves.axes, vectors[:_DRAWN].reshape(-1, curves.channels, len(curves.x))
    more = f" The first {_DRAWN} of {len(vectors)} are drawn." * (len(vectors) > _DRAWN)
    return [
        Plot(
            view_helpers.in_channel(title, axes, channel),
            axes.x_label,
            title.lower()[:-1],
            tuple(
                Line(curves.x, each[channel], f"component {k + 1}", k)
                for k, each in enumerate(drawn)
            ),
            meaning + more,
            key=title.lower(),
        )
        for channel in view_helpers.shown_channels(curves)
    ]


def processed_coefficient_views(model: RecipeModel) -> list[View]:
    """For a recipe that is linear only after such steps as SNV or a baseline."""
    chain, data = model.chains[0], model.examples
    for done in range(1, len(chain.steps) if len(model.chains) == 1 else 0):
        data = transformed(chain.steps[done - 1 : done], data)  # type: ignore[assignment]
        if isinstance(data, np.ndarray):
            break
        rest = replace(model, chains=(replace(chain, steps=chain.steps[done:]),), examples=data)
        if coefficients := coefficients_of(rest):
            steps = " | ".join(step.method.id for step in chain.steps[:done])
            plot, table = coefficient_views(coefficients, data.axes)[:2]
            assert isinstance(plot, Plot) and isinstance(table, Table)
            applies = f" It applies to the curve after {steps}, which is not linear itself."
            title = "Regression vector on the processed curve"
            return [
                replace(plot, title=title, caption=plot.caption + applies, key="processed_beta"),
                replace(table, title=f"Coefficients after {steps}", key="processed_beta"),
            ]
    return []

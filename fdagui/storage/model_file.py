"""Models as .fdamodel files."""

import numpy as np

# Loading imports nothing by name, so every kind of model must be known beforehand.
import fdagui.predict.early.stopping  # noqa: F401
from fdagui.data import Array, InputError, listing
from fdagui.files import AnyPath
from fdagui.plugin.task import Monitor
from fdagui.predict.model.recipe_model import Model
from fdagui.storage.archive import read_archive, refusing_damage, write_archive

MODEL_SUFFIX = ".fdamodel"
_TOLERANCE = 1e-4
"""As a share of the outputs' spread: above another processor's rounding, below any real change."""


def save_model(model: Model, path: AnyPath, monitor: Monitor | None = None) -> None:
    """Write the whole recipe, from raw curve to answer, with predictions to check it by."""
    root = {"model": model, "check": check_predictions(model)}
    write_archive(path, "model", root, monitor or Monitor())


def load_model(path: AnyPath, monitor: Monitor | None = None) -> Model:
    """Open a model, and make sure that it still predicts what it did when it was saved."""
    root, missing = read_archive(path, "model", monitor or Monitor())
    if missing:
        raise InputError(
            f"'{path}' needs a plugin that is missing, off or has changed: {listing(missing)}."
        )
    with refusing_damage(path, "model"):
        model: Model = root["model"]
        if not still_predicts(model, root["check"]):
            raise InputError(
                f"'{path}' no longer gives the predictions that were stored with it, so it cannot "
                "be trusted. The file was changed, or one of its methods was. Fit the model again."
            )
    return model


def check_predictions(model: Model) -> Array:
    return model.outputs(model.examples)


def still_predicts(model: Model, stored: Array) -> bool:
    outputs = check_predictions(model)
    spread = 1.0 if model.target.classes else float(np.ptp(model.target.values))
    return outputs.shape == stored.shape and np.allclose(outputs, stored, 1e-9, _TOLERANCE * spread)

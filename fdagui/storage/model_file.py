"""Models as .fdamodel files."""

import numpy as np

# Loading imports nothing by name, so every kind of model must be known beforehand.
import fdagui.predict.early.stopping  # noqa: F401
from fdagui.data import Array, InputError, Note, listing
from fdagui.files import AnyPath
from fdagui.plugin import Model
from fdagui.plugin.task import Monitor
from fdagui.storage.archive import read_archive, refusing_damage, write_archive

MODEL_SUFFIX = ".fdamodel"
_TOLERANCE = 1e-4
"""As a share of the outputs' spread: above another processor's rounding, below any real change."""


def save_model(model: Model, path: AnyPath, monitor: Monitor | None = None) -> None:
    """Write the whole recipe, from raw curve to answer, with predictions to check it by."""
    root = {"model": model, "check": model.check_outputs()}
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


def still_predicts(model: Model, stored: Array) -> bool:
    outputs = model.check_outputs()
    spread = float(np.ptp(stored)) if stored.size else 0.0
    return outputs.shape == stored.shape and np.allclose(outputs, stored, 1e-7, _TOLERANCE * spread)


def saving_notes(model: Model) -> list[Note]:
    """What whoever saves the model should know before handing it on."""
    text = (
        "This model's file holds training curves, or their features, with what they are known to "
        "be. To hand over none, fit a linear method such as pls."
    )
    return [Note("keeps_curves", text)] if model.keeps_curves else []

"""Further predictions that a verdict needs, beside those of the validation itself."""

from fdagui.data import Record
from fdagui.predict.validation.metrics import HeldOut


class Checks(Record):
    """The first four come from the folds that tune a model, and so are a little optimistic."""

    naive: HeldOut | None = None
    """With the design ignored."""
    as_marked: HeldOut | None = None
    """With only the groups that someone wrote down."""
    strict: HeldOut | None = None
    """With groups kept whole that the user's own splits part."""
    training: HeldOut | None = None
    """Beside a fixed test set: the training curves, with their groups kept whole."""
    excluded: HeldOut | None = None
    """The final model on the excluded curves that are not unusual."""
    covariates_alone: HeldOut | None = None
    """On the validation's own splits, without the curves."""

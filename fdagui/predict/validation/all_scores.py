"""Every figure that is reported for some held-out predictions."""

from fdagui.predict.validation.agreement import agreement_scores
from fdagui.predict.validation.detection import detection_scores
from fdagui.predict.validation.metrics import HeldOut, Score, scores


def all_scores(held_out: HeldOut) -> dict[str, Score]:
    further = detection_scores if held_out.truth.classes else agreement_scores
    return scores(held_out) | further(held_out)

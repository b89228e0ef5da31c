"""Run a peer on exactly the splits that fdagui used, at its best thread setting."""

import contextlib
import io

import numpy as np
from harness import ONE_CORE, best_time, clock
from peers import Fold
from threadpoolctl import threadpool_limits

from fdagui.predict.validation.splits import inner_splits, renumbered

_SLOW_SECONDS = 3


def folds_of(result):
    study, data = result.labelled, result.data
    values, folds = data.values[study.rows], []
    for train, test in study.splits():
        known = study.target[train]
        inner = inner_splits(known, renumbered(study.groups[train]), study.plan.seed)
        folds.append(Fold(data.x, values[train], known.values, values[test], inner))
    return folds


def peer_time(peer, folds):
    """The better of one BLAS thread and all of them, and the predictions."""

    def run(threads):
        with threadpool_limits(threads), contextlib.redirect_stdout(io.StringIO()):
            return [peer(fold) for fold in folds]

    # Untimed, to pay for imports and compilation.
    with contextlib.redirect_stdout(io.StringIO()):
        peer(folds[0])
    seconds, predictions = best_time(lambda: run(1), 1, clock)
    runs = 1 if seconds > _SLOW_SECONDS else 3
    if runs > 1:
        seconds = best_time(lambda: run(1), runs, clock)[0]
    if not ONE_CORE:
        seconds = min(seconds, best_time(lambda: run(None), runs)[0])
    return seconds, np.concatenate(predictions)

"""Auto's time beside its peers', and its honesty. benchmarks/accuracy.py has its accuracy.

python benchmarks/auto.py [time | honesty | early]
"""

import sys

import numpy as np
from accuracy import FOLDER
from harness import best_time, clock, data_file, print_table

import fdagui
from fdagui.predict.validation.metrics import wilson

TIMED = "gunpointagespan", "motestrain", "proximalphalanxtw", "fish", "cricketx", "acsf1"


def _beside_multirocket(name):
    import peers
    from comparison import folds_of

    data = fdagui.read(FOLDER / f"ucr_{name}.csv.gz")
    options = {"test": "split=test", "balance": "off"}
    ours, result = best_time(lambda: fdagui.evaluate(data, "class", **options), 1, clock)
    (fold,) = folds_of(result)
    theirs, said = best_time(lambda: peers.multirocket(fold), 1, clock)
    errors = 1 - result.metrics["accuracy"], float(np.mean(said != result.held_out.truth.values))
    size = f"{len(fold.train)} + {len(fold.test):,} × {len(fold.x):,}"
    return name, size, ours, theirs, f"{theirs / ours:.1f}×", "{:.3f}, {:.3f}".format(*errors)


def timing():
    _beside_multirocket("beetlefly")  # Pays for imports and compilation.
    header = "set", "training + test × points", "Auto (s)", "MultiRocket (s)", "ratio", "errors"
    print_table(header, map(_beside_multirocket, TIMED))


def _noise(seed, samples, replicates, points):
    rng = np.random.default_rng(seed)
    sample = rng.permutation(np.repeat(np.arange(samples), replicates))
    values = rng.normal(size=(samples, points))[sample] + 0.2 * rng.normal(
        size=(len(sample), points)
    )
    return fdagui.Dataset.from_arrays(values, columns={"class": sample % 2})


def _two_classes(rng, samples, replicates, shift):
    sample = np.repeat(np.arange(samples), replicates)
    values = rng.normal(size=(samples, 30)).cumsum(axis=1)[sample] + 0.3 * rng.normal(
        size=(len(sample), 30)
    )
    values[:, 10:15] += shift * (sample % 2)[:, None]
    return fdagui.Dataset.from_arrays(values, columns={"class": sample % 2, "sample": sample})


def _coverage(recipe, samples, replicates, shift, repeats, runs):
    """The true accuracy is the final model's, on 2,000 new samples."""
    covered, widths = [], []
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        result = fdagui.evaluate(
            _two_classes(rng, samples, replicates, shift), "class", recipe, repeats=repeats
        )
        new = _two_classes(rng, 2000, 1, shift)
        low, high = result.intervals["accuracy"]
        covered.append(low <= np.mean(result.model.predict(new) == new.columns["class"]) <= high)
        widths.append((high - low) / np.ptp(wilson(result.metrics["accuracy"], samples)))
    design = f"{samples} samples × {replicates}, shift {shift}, {repeats} × 5-fold"
    return f"`{recipe}`", design, runs, f"{np.mean(covered):.1%}", f"{max(widths):.2f}"


def honesty():
    designs = {
        "40 curves of 1,000 points": (40, 1, 1000),
        "40 samples × 5 unmarked, shuffled replicates": (40, 5, 200),
    }
    print_table(
        ("noise, random labels", "Auto's accuracy, mean of 20 seeds"),
        (
            (
                name,
                float(
                    np.mean(
                        [
                            fdagui.evaluate(_noise(seed, *design), "class").metrics["accuracy"]
                            for seed in range(20)
                        ]
                    )
                ),
            )
            for name, design in designs.items()
        ),
    )
    cases = (
        ("fpca | lda", 40, 1, 0, 1, 300),
        ("rkvs | lda", 40, 1, 1.5, 1, 300),
        ("plsda", 60, 1, 3, 5, 300),
        ("plsda", 30, 4, 1.5, 1, 300),
        ("auto", 40, 1, 1.5, 1, 100),
        ("auto", 40, 1, 3, 1, 100),
    )
    header = "recipe", "design", "runs", "95% interval covers", "widest, relative to Wilson's"
    print_table(header, (_coverage(*case) for case in cases))


def early():
    flours = fdagui.read(data_file("flours"), where="class=Good,Bad")
    times = [
        fdagui.early(flours, "class", rule="wilcoxon", cv="holdout:30", repeats=50, seed=seed).time
        for seed in range(7)
    ]
    given = [fdagui.early(_noise(seed, 60, 1, 48), "class").time is not None for seed in range(20)]
    rows = (
        (
            "flours, `wilcoxon`, seeds 0 to 6",
            f"median {np.median(times):g} s ({min(times):g} to {max(times):g})",
        ),
        ("noise, 20 seeds", f"a time was given for {sum(given)}"),
    )
    print_table(("early prediction", "result"), rows)


if __name__ == "__main__":
    parts = {"time": timing, "honesty": honesty, "early": early}
    for part in sys.argv[1:] or parts:
        parts[part]()

"""How often a damaged curve is predicted wrongly with no mark, and a sound one is marked.

python benchmarks/damaged_curves.py FILE:TARGET... [--recipes RECIPE...]

A quarter of each file is held out, and damaged in each way. "Silent" predictions are outside their
interval and have no caution. First comes the intervals' coverage where errors grow with the level.
"""

import argparse

import numpy as np

import fdagui


def damaged(x, values, rng):
    """Name, x and values for each kind and degree of damage."""
    count = len(x)
    for share in (0.01, 0.03, 0.08):
        holed, size = values.copy(), max(1, round(share * count))
        for row in holed:
            start = rng.integers(1, count - size)
            row[start : start + size] = np.nan
        yield f"gap {share:.0%}", x, holed
    yield "scattered 10%", x, np.where(rng.random(values.shape) < 0.1, np.nan, values)
    for step in (2, 4, 9):
        kept = np.unique([*range(0, count, step), count - 1])
        yield f"every {step}", x[kept], values[:, kept]
    for cut in (1, 5):
        yield f"cut {cut}", x[:-cut], values[:, :-cut]
    for steps in (0.1, 0.3, 1):
        yield f"shift {steps}", x + steps * (x[1] - x[0]), values
    yield "rolled 1", x, np.hstack([values[:, :1], values[:, :-1]])
    for share in (0.3, 1, 3):
        yield f"offset {share} sd", x, values + share * values.std(axis=0).mean()
    for factor in (0.5, 0.9, 1.02, 1.1, 1.3, 2):
        yield f"times {factor}", x, values * factor


def shares(model, x, values, truth):
    """Of the curves: silently wrong, marked, and refused."""
    try:
        said = model.assess(fdagui.Dataset.from_arrays(values, x))
    except fdagui.InputError:
        return 0.0, 1.0, 1.0
    silent = (np.abs(said.values - truth) > said.margins) & ~said.marked
    return silent.mean(), said.marked.mean(), 1 - said.answered.mean()


def measure(data, target, recipe, seed):
    rng = np.random.default_rng(seed)
    test, train = np.split(rng.permutation(len(data)), [len(data) // 4])
    model = fdagui.fit(data.take(train), target, recipe, task="regression")
    values, truth = data.values[test], data.columns[target][test]
    cases = [("sound", data.x, values), *damaged(data.x, values, rng)]
    return {name: shares(model, x, new, truth) for name, x, new in cases}


def proportional(count, seed):
    """A band whose height spans three decades, and a reference value that is 10% off."""
    rng, x = np.random.default_rng(seed), np.linspace(0, 100, 60)
    level, bands = 10 ** rng.uniform(0, 3, count), np.exp(-(((x - [[40], [65]]) / 10) ** 2))
    values = np.column_stack([level, rng.normal(size=count)]) @ bands
    values += rng.normal(0, 0.01, values.shape)
    return fdagui.Dataset.from_arrays(values, x, {"y": level * rng.normal(1, 0.1, count)})


def coverage_by_third(count, seed):
    new = proportional(1500, 1000 + seed)
    said = fdagui.evaluate(proportional(count, seed), "y", "pls").model.assess(new)
    covered = np.abs(said.values - new.columns["y"]) <= said.margins
    return covered[np.argsort(new.columns["y"])].reshape(3, -1).mean(axis=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--recipes", nargs="+", default=["pls", "auto"])
    parser.add_argument("--splits", type=int, default=3)
    args = parser.parse_args()
    print("| training curves | coverage in each third | runs with all three in 90–98% |")
    for count in (60, 300, 1000):
        runs = np.array([coverage_by_third(count, seed) for seed in range(20)])
        within = ((runs >= 0.9) & (runs <= 0.98)).all(axis=1).sum()
        print(f"| {count} | {', '.join(f'{c:.1%}' for c in runs.mean(axis=0))} | {within} of 20 |")
    print("| data | recipe | sound curves marked | silent, all damage | worst kinds |")
    for path, target in (each.rsplit(":", 1) for each in args.sets):
        data = fdagui.read(path)
        for recipe in args.recipes:
            runs = [measure(data, target, recipe, seed) for seed in range(args.splits)]
            means = {name: np.mean([run[name] for run in runs], axis=0) for name in runs[0]}
            marked = means.pop("sound")[1]
            silent = sorted(((found[0], name) for name, found in means.items()), reverse=True)
            worst = ", ".join(f"{name}: {share:.0%}" for share, name in silent[:4])
            overall = np.mean([share for share, _ in silent])
            print(
                f"| {data.name} | {recipe} | {marked:.0%} | {overall:.1%} | {worst} |", flush=True
            )


if __name__ == "__main__":
    main()

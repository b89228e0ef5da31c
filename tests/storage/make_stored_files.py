"""Write tests/files/formats/versionN for the current format: run once for each new version.

The files of a released version are never written again. They prove that users' files still open.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

import fdagui
from fdagui.plugin import Predictor, Step
from fdagui.plugin.registry import registry
from fdagui.predict.model.recipe_model import Blend
from fdagui.recipes.text import value_text
from fdagui.storage.archive import FORMAT_VERSION

TARGETS = {"classification": "class", "regression": "amount"}


def simulated(seed=0, count=24):
    """Noisy dips on a slope, between 0 and 1 so that every method can take them."""
    rng = np.random.default_rng(seed)
    x = np.linspace(400, 700, 24)
    amount = rng.uniform(0, 1, count) + np.arange(count) % 2
    dip = np.exp(-(((x - 480) / 60) ** 2))
    values = 0.8 - x / 4000 - 0.2 * np.outer(amount, dip) + rng.normal(0, 0.01, (count, len(x)))
    columns = {"class": np.where(amount > 1, "high", "low"), "amount": amount}
    return fdagui.Dataset.from_arrays(values, x, columns)


def untuned_steps(method):
    """The method with its defaults, and with each other choice, since state may differ by it."""
    parameters = method.parameters()
    defaults = {name: parameter.default for name, parameter in parameters.items()}
    variants = [{}] + [
        {**{other: values[0] for other, values in parameter.only_if.items()}, name: choice}
        for name, parameter in parameters.items()
        for choice in parameter.choices
        if choice != parameter.default
    ]
    for variant in variants:
        values = defaults | variant
        given = (
            f"{name}={value_text(value)}"
            for name, value in values.items()
            if (name in variant or parameters[name].candidates) and parameters[name].matters(values)
        )
        yield f"{method.id}({', '.join(given)})"


def every_model(goal):
    """Recipe text and its model, for every built-in method that serves the goal."""
    data, models = simulated(), {}
    for method in registry().of_kind(Step).values():
        predicts = issubclass(method, Predictor)
        serves = goal in method.goals if predicts else goal == "classification"
        if serves and method.__module__.startswith("fdagui_builtin"):
            for step in untuned_steps(method):
                recipe = step if predicts else f"{step} | ridge(kernel=linear, penalty=1)"
                models[recipe] = fdagui.fit(data, TARGETS[goal], recipe)
    return models


def blend_of(models):
    chains = tuple(model.chains[0] for model in models)
    return replace(models[0], chains=chains, combiner=Blend(np.full(len(chains), 1 / len(chains))))


def main():
    folder = Path(__file__).parent.parent / "files" / "formats" / f"version{FORMAT_VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    for goal in TARGETS:
        blend_of(list(every_model(goal).values())).save(folder / f"{goal}.fdamodel")
    data = simulated()
    sparse = replace(data, curves=data.curves.as_irregular())
    fdagui.fit(sparse, "class", "fpca(components=2) | lda").save(folder / "irregular.fdamodel")
    early = fdagui.early(data, "class", "lda", repeats=5)
    early.stopping_model.save(folder / "stopping.fdamodel")
    second = replace(data, curves=data.curves.with_values(1.05 * data.curves.values + 0.01))
    measured = replace(data, columns={**data.columns, "age": np.arange(len(data)) % 7.0})
    amounts = fdagui.evaluate(measured, ["amount", "age"], "pls")
    modelled = {
        "genuine": fdagui.analyse("authenticate", data, genuine="class=high"),
        "gated": fdagui.analyse("run", data, target="class", recipe="lda", none_of_these=True),
        "diagnosis": fdagui.evaluate(
            measured, "class", "plsda", positive="high", sensitivity=0.9, covariates=["age"]
        ),
        "several": amounts,
        "moved": fdagui.analyse("transfer", second.take(range(10)), model=amounts.model, old=data),
    }
    for name, result in modelled.items():
        result.model.save(folder / f"{name}.fdamodel")
    runs = (
        fdagui.Run(fdagui.evaluate(data, "amount", cv="kfold:3"), "Auto", "A comment"),
        fdagui.Run(fdagui.evaluate(data, "class", "rkvs | lda", permutations=3)),
        fdagui.Run(fdagui.evaluate(data, "class", "fpca | svm")),
        fdagui.Run(early, "Early"),
        *map(fdagui.Run, modelled.values()),
        fdagui.Run(fdagui.analyse("explore", data)),
        fdagui.Run(fdagui.analyse("cluster", data)),
        fdagui.Run(fdagui.analyse("differ", data, by="class")),
    )
    project = fdagui.Project(data, runs, "Some notes", {"target": "class"})
    fdagui.save_project(project, folder / "study.fdaproject")


if __name__ == "__main__":
    main()

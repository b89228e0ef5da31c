"""Validate recipes on the same splits, or with none, find the best model.

fdagui run tecator.csv --target fat --report report.pdf --save-model fat.fdamodel
fdagui run tecator.csv --target class --recipe "fpca | svm" --recipe "rkvs | lda"
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from fdagui.cli.analyses import add_analysis_arguments, given_options, prepared_data, write_files
from fdagui.cli.predict import as_records
from fdagui.cli.terminal import print_json, print_notes, print_table, progress
from fdagui.data import InputError
from fdagui.plugin import Table
from fdagui.predict.model.prediction import Prediction
from fdagui.predict.ranking import ranking
from fdagui.predict.validate import checked, compare
from fdagui.predict.validated import Result
from fdagui.predict.validation import score_views
from fdagui.recipes.text import AUTO, is_auto


def add_arguments(parser: ArgumentParser) -> None:
    add_analysis_arguments(parser)
    add = parser.add_argument
    add("--recipe", action="append", metavar="TEXT", help="repeat it to compare (default auto)")
    add(
        "--task", metavar="TASK", help="classification or regression, where the target leaves doubt"
    )
    add("--test", metavar="COLUMN=VALUE", help="a fixed test set instead of --cv")
    add("--permutations", type=int, metavar="N", help="test against N shuffles of the target")
    add("--simplest", action="store_true", help="save Auto's simplest model, not its best")


def run(args: Namespace) -> None:
    recipes = args.recipe or [AUTO]
    if args.simplest and not any(map(is_auto, recipes)):
        raise InputError("--simplest chooses among Auto's models: leave --recipe out.")
    options: dict[str, Any] = given_options(args, "task", "test", "permutations")
    with progress() as monitor:
        # Before the data, which may take long to read.
        for recipe in recipes:
            checked(recipe)
        data = prepared_data(args)
        results = compare(data, args.target, recipes, monitor=monitor, **options)
        chosen, which = _chosen(results, args.simplest)
        notes = list(dict.fromkeys(note for result in results for note in result.notes))
        unlabelled = _predict_unlabelled(chosen, notes)
    if args.test and (args.cv or args.repeats):
        notes.append("--test gives a fixed test set, so --cv and --repeats were not used.")
    print_notes(notes)
    try:
        if args.json:
            print_json(_as_json(results, notes, chosen, unlabelled))
        else:
            _print(results, unlabelled)
    finally:
        # Also when whatever reads the output has stopped listening.
        write_files(args, results, chosen.model if args.save_model else None, which)


def _chosen(results: list[Result], simplest: bool) -> tuple[Result, str]:
    """The result whose model is saved, and its name for the user."""
    if simplest:
        chosen = next(result.simplest for result in results if result.simplest)
        return chosen, f"Auto's simplest model ({chosen.description})"
    best = min(results, key=lambda result: result.loss)
    if len(results) == 1:
        return best, "the model"
    return best, f"the best of the {len(results)} recipes ({best.recipe})"


def _predict_unlabelled(result: Result, notes: list[str]) -> Prediction | None:
    if not len(result.unlabelled_rows):
        return None
    try:
        return result.model.assess(result.data.take(result.unlabelled_rows))
    except InputError as error:
        notes.append(f"The curves with no target value could not be predicted. {error}")
        return None


def _as_json(
    results: list[Result], notes: list[str], chosen: Result, unlabelled: Prediction | None
) -> dict[str, Any]:
    # Candidates come last, so that the first entries always follow the order of --recipe.
    listed = [*results, *(candidate for result in results for candidate in result.candidates)]
    return {
        "task": chosen.task,
        "target": chosen.labelled.target.name,
        "validation": chosen.labelled.validation,
        "checksum": chosen.data.checksum,
        "notes": notes,
        "results": [_entry(result) for result in listed],
        "chosen": listed.index(chosen),
        "unlabelled": as_records(unlabelled) if unlabelled else [],
    }


def _entry(result: Result) -> dict[str, Any]:
    optional: dict[str, Any] = {
        "selected_channels": result.selected_channels or None,
        "p_value": result.p_value,
        "simplest": result.simplest.recipe if result.simplest else None,
    }
    if classes := result.held_out.truth.classes:
        optional |= {"classes": classes, "confusion": result.held_out.confusion}
    return {
        "recipe": result.recipe,
        "model": result.description,
        "verdict": result.verdict,
        "metrics": result.metrics,
        "intervals": result.intervals,
        "chance": result.chance,
        "selected": result.selected,
        **{key: value for key, value in optional.items() if value is not None},
    }


def _print(results: list[Result], unlabelled: Prediction | None) -> None:
    for position, result in enumerate(results):
        if len(results) > 1:
            print("\n" * bool(position) + f"== {result.recipe} ==")
        _print_result(result)
    if len(results) > 1:
        print_table(ranking(results))
    if unlabelled:
        table = unlabelled.table
        print_table(Table(f"Curves with no {unlabelled.target.name}", table.header, table.cells))


def _print_result(result: Result) -> None:
    print(f"{result.verdict}\n\nModel: {result.description}")
    print(f"Validation: {result.labelled.validation}")
    if result.selected:
        channels = result.selected_channels or [""] * len(result.selected)
        at = result.data.curves.axes.at
        places = (f"{c} {at(x)}".strip() for x, c in zip(result.selected, channels, strict=True))
        print(f"Selected: {', '.join(places)}")
    if simplest := result.simplest:
        print(f"Simplest that does about as well: {simplest.description}: {simplest.headline}")
    print_table(score_views.score_table(result.scores))
    if isinstance(figure := score_views.key_figure(result.held_out), Table):
        print_table(figure)
    if result.candidates:
        table = ranking(result.candidates)
        print_table(Table("Recipes that Auto tried", table.header, table.cells))

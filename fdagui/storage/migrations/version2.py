"""From format version 1 to version 2."""

from fdagui.data.record import Fields, upgrade


@upgrade("fdagui.Plan", to=2)
def _task_is_the_goal(fields: Fields) -> Fields:
    return _renamed(fields, task="goal")


@upgrade("fdagui.Result", to=2)
@upgrade("fdagui.EarlyResult", to=2)
def _result(fields: Fields) -> Fields:
    return _renamed(fields, study="labelled", fitted="final_fit")


def _renamed(fields: Fields, **new_names: str) -> Fields:
    return {new_names.get(name, name): value for name, value in fields.items()}

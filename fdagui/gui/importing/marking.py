"""From cells that the user has dragged over to the options that say the same."""

from dataclasses import dataclass

from fdagui.plugin import Preview, Role, Value

NEEDED = {"layout", "header_row", "first_row", "last_row", "x_column", "value_columns"}
"""A reader that has these parameters can be told where things are."""


@dataclass(frozen=True)
class Dragged:
    """Places in the preview, which leaves out the middle of a large sheet."""

    rows: list[int]
    columns: list[int]


def options_for(role: Role, dragged: Dragged, preview: Preview) -> dict[str, Value]:
    letters = [f"${name}" for name in preview.column_names]
    top, bottom = (int(preview.row_names[at]) for at in (dragged.rows[0], dragged.rows[-1]))
    columns, layout = _ranges(dragged.columns, letters), preview.guesses.get("layout")
    first, across = (
        letters[dragged.columns[0]],
        len(dragged.columns) > len(dragged.rows),
    )
    if role == "x" and across:
        return {"layout": "rows", "header_row": top, "x_column": None}
    if role == "x":
        kept = layout in ("long", "channels")
        return {"layout": layout if kept else "columns", "x_column": first, "header_row": None}
    if role == "values":
        options: dict[str, Value] = {"value_columns": columns}
        # Cells of one row, or whole columns, say only which columns are meant.
        if 1 < len(dragged.rows) < len(preview.row_names):
            to_the_end = dragged.rows[-1] == len(preview.row_names) - 1
            options |= {"first_row": top, "last_row": None if to_the_end else bottom}
        return options
    if across and layout not in ("rows", "long"):
        return {"header_row": top, "first_row": bottom + 1}
    if role == "id":
        return {"id_column": columns, "layout": "rows" if layout == "rows" else "long"}
    return {"label_columns": columns}


def _ranges(places: list[int], letters: list[str]) -> str:
    """Such as '$C:$R,$T'."""
    starts = [place for place in places if place - 1 not in places]
    stops = [place for place in places if place + 1 not in places]
    runs = (dict.fromkeys([letters[a], letters[b]]) for a, b in zip(starts, stops, strict=True))
    return ",".join(map(":".join, runs))

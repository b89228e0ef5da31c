"""What the status bar and tooltips say of a command, by its key."""

HINTS = {
    "open": "Open curves, a project or a model",
    "save_model": "Save the model, to predict with on another day",
    "report": "Write the results on show as PDF, Word, a web page or a workbook",
    "export_curves": "Save the curves as a table, after the recipe's preprocessing",
    "export_features": "Save what the recipe's steps give, such as scores or areas of bands",
    "cycles": "Cut a long recording into beats or strides",
    "band": "Make a column of a band's area, height or position, or of a ratio",
    "select_all": "Select every curve that the table's filter lets through",
    "exclude": "Leave them out of analyses. Reports say so.",
    "add_files": "Add curves to the open data. Runs and exclusions stay.",
    "add_labels": "Join a sheet of labels by id or file name",
    "enlarge": "Give the results the whole height, or give it back",
    "enlarge_curves": "Give the curves the whole height, or give it back",
    "fit": "Show all of the curves. A double-click does too.",
    "run": "Answer the question, with the settings above",
    "run_automatic": "Answer the question with no recipe of your own",
    "add_results": "Add what this result says of each curve to the table, to colour or predict by",
    "predict": "Apply the model on show, or a saved one, to new files",
    "compare": "Compare all runs. Ctrl-click to compare only some.",
}

"""Fitting a recipe in every fold, with its settings chosen inside; and Auto's search."""

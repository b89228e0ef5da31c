"""Recipes, validation, tuning, Auto and early prediction. Only this package splits data."""

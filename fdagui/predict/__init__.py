"""Predicting a column. Only this package splits data."""

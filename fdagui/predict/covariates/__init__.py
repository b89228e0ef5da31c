"""Columns such as age or temperature that join the curves as predictors."""

"""Plots as shapes and as picture files, with no Qt."""

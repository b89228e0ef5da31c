"""Recipes: their text, the steps that the engine adds, and fitted chains of steps."""

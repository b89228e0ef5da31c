"""Runs a plugin's analysis, picture or simulator, for every interface."""

"""Widgets that draw any view, whichever method made it."""

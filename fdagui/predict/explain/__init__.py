"""A validated recipe as words and views."""

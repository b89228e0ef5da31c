"""A model in daily use: a log of its answers, limits to judge them by, and a watched folder."""

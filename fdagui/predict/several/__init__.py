"""Several targets in one run, one report and one model."""

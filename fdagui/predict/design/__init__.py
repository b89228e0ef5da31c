"""The experiment's design, as measured: replicates, batches, drift and record length."""

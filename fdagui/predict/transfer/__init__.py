"""Moving a model to another instrument, from a few samples that were measured on both."""

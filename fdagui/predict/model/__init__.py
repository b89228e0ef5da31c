"""The model that is saved, and what it says about new curves."""

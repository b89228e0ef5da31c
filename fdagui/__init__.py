"""Learn from curves."""

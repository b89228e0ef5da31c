"""Looking at curves before any model is fitted."""

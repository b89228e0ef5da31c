"""Which curves are held out together, and how held-out predictions are scored."""

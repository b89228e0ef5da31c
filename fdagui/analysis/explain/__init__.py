"""Results as words and views, which the window, the terminal and reports all show."""

"""The parts of the main window. Each observes the session, and never another panel."""

"""The parts of the main window. Each observes the workspace, and never another panel."""

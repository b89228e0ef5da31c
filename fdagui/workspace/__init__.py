"""The open project, undo and the queue of runs, with no Qt."""

"""Dialogs. None blocks: each hands its answer to a callback."""

"""The program on the user's machine: adding plugins, the desktop menu, notices and alerts."""

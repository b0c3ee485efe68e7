"""The process in which the command line runs a Python backend."""

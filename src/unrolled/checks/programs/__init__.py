"""Checks of what a reader's code gives: an array of gradients, or a SymPy expression."""

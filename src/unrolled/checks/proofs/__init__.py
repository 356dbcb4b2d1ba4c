"""The book's own equations, and their proofs by SymPy."""

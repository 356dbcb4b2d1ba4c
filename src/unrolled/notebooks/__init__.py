"""The book as notebooks: its sources, their export, `unrolled lab` and Binder."""

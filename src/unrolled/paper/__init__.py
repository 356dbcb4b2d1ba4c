"""`make pdf`: the built site as one printed book, and its figures as files. See docs/print.md."""

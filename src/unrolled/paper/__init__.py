"""`make pdf`: the built site as one printed book, and its figures. See docs/author/site.md."""

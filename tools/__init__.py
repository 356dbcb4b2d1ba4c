"""Browser drivers, previews and inspection, for those who work on the book. Not in the wheel."""

"""`unrolled homework` and `unrolled grade`. See docs/teacher/homework.md."""

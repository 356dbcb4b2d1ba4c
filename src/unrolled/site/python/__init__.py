"""Python and the editor, served from the site's own files. See docs/author/site.md."""

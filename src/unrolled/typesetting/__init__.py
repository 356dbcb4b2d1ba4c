"""LaTeX and marked-up text, typeset once for pages, widgets and figures."""

"""The static site: the Sphinx extension, the search, and Python in the page."""

"""From what a reader types to a typed tree, and back."""

"""The typed tree, the table of operations, and a tree's values and gradients."""

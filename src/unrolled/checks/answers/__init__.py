"""The verdict on a reader's formula, with its counterexample and its slip."""

"""What a design will cost and what it can show. docs/methods/planning.md has the model."""

"""What is estimated: each group's candidate strategies, and the counts of their choices."""

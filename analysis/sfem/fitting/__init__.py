"""The likelihood, and the search for its maximum."""

"""The studies of published papers, beside their published results."""

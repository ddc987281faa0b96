"""The prepared sample, from which every analysis starts."""

"""Simulated play of many matching groups at once."""

"""The studies that join bots and analysis."""

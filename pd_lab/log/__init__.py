"""What is stored of a lab session: its events, and what they add up to."""

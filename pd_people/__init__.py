"""Models of people. Each predicts a subject's next choice, and can play in a subject's place."""

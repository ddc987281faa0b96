"""What a step can show and ask: blocks, questions and their wording."""

"""What happens next in a lab session, and what subjects and the experimenter can ask for."""

"""What follows from simulated play: time, cost, power and precision."""

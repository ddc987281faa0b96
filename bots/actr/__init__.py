"""ACT-R agents: Stevens, Taatgen and Cnossen (2015), and the two agents that they propose."""

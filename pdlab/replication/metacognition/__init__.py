"""The study of Stevens, Taatgen and Cnossen (2015), "Metacognition in the Prisoner's Dilemma"."""

"""The Q-learning study of Kasberger, Martin, Normann and Werner (2023), and its report."""

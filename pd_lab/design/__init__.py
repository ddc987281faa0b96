"""What is played and by whom: the design of a part, its matching groups and its money."""

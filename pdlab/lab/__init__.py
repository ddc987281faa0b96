"""A lab folder: making one, serving it, and keeping its data safe."""

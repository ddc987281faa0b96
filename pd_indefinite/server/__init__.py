"""Changes to oTree 6.0.15 that a lab's data depends on. This is why its version is pinned."""

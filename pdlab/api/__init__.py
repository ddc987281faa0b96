"""What `pdlab` passes on from the other packages, grouped so that a name loads only its needs."""

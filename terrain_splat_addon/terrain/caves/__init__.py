"""The weights of faces that cannot be seen from above. They live on a sparse lattice in space."""

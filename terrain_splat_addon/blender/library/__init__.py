"""Layer libraries, which several terrains share."""

"""Plants that are scattered by a layer's weight."""

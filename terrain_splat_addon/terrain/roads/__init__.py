"""Roads as centre lines, and the ground that they shape. All lengths are metres in the world."""

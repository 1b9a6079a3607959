"""Bake the shares of the sky's and the sun's light that reach the ground. Lengths are metres in the level's space."""

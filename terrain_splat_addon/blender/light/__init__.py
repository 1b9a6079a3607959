"""A level's light: its settings, the lamp that they can be taken from, and what is baked."""

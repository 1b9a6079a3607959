"""Change a terrain's paint, with a brush or all at once."""

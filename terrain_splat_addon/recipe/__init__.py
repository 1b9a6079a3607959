"""Terrains described in TOML."""

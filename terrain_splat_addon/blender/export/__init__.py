"""Read terrains out of Blender for an export."""

"""A terrain object's mesh, and the surface that rules and brushes read from it."""

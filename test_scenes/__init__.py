"""A generated landscape to try Terrain Splat on: `python -m test_scenes FOLDER`."""

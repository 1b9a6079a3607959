"""The curves that rules follow, and the ground under a road."""

"""What a .blend stores of a terrain, and how it is read and written."""

"""The files of plants and props."""

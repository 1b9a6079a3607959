"""Cut a terrain into tiles, and write the files of each."""

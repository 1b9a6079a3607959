"""From a terrain to the files of an export."""

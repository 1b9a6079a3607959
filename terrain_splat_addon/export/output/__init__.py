"""The folders that an export writes, and how they are changed safely."""

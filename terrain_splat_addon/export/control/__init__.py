"""From weights to the index and weight maps that ship."""

"""Export many sources: plan first, then run one job a terrain, here or on a farm."""

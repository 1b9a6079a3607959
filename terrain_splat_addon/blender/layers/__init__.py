"""Edit a terrain's layers, their rules and its stages."""

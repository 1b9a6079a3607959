"""What an export costs and loses, and the budgets that limit it."""

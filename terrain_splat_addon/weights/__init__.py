"""Weights: sparse storage, rules, paint and brushes."""

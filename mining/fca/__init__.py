"""Formal concept analysis: concepts, their order, and the canonical basis."""

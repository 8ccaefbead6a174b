"""Sequential patterns, and what changed between two periods."""

"""Ready projects, and generators of invented subscribers."""

"""A regular package, so that a `tests` package installed by another library cannot shadow it."""

"""GUHA rules φ ≈ ψ, and what the beliefs stated in an ontology say of any rule."""

"""OWL files as typed axioms, the signature, and the mine: vocabulary."""

"""Grounding, entailment, projection, eligibility and proofs."""

"""Ratings in context: the 5W+1H pedigree, its weights and rules, and predictions."""

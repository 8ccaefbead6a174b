"""Ranking offers, rating in context, and evaluating both."""

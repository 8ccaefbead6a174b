"""Subscribers and events as typed columns; bit columns and their kernels."""

"""A project on disk: its settings, its stages and its results folder."""

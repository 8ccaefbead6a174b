"""SHACL on columns, and validation reports."""

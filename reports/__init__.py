"""Example studies and their data."""

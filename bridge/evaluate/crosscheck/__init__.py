"""Refits a study's models with Python's libraries, and says where and why they differ from R."""

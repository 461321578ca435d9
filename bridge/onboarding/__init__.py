"""Helps a new user: a first study file, and a check of the installation."""

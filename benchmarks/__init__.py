"""Measurements for the manual. `./run bench NAME` runs one."""

"""The only importer of rpy2. `pool` serves the caller; the rest runs inside a worker."""

"""Many studies in one run: resumable, on one machine or a cluster."""

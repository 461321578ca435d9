"""The types that data passes through, and the errors."""

STUDY_FILE = "study.toml"  # what `init` writes, and `run` looks for

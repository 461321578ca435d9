"""The types that data passes through, and the errors."""

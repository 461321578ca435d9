"""One module for each way that a document leaves the program."""

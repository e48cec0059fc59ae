"""Reading, writing and fetching files."""

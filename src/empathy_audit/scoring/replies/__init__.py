"""What is settled once before scoring: boilerplate, language and status."""

"""What the rules and their scripts need. Imported while the Snakefile is parsed: keep it light."""

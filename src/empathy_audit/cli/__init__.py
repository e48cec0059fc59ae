"""The `empathy-audit` command, a file per subcommand."""

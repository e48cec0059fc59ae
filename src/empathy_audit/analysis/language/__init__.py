"""How the words of the replies change."""

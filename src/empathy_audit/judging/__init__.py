"""One way to ask a judge, and to read its verdict."""

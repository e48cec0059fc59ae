"""People's labels of replies: drawing them, the page, and reading them back."""

"""People's own ratings of their emotions, beside the models' pattern."""

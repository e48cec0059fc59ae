"""Two small models that write: one softens advice, and one replies with a chosen intent."""

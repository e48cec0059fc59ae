"""`report.html`, and the replies that it holds."""

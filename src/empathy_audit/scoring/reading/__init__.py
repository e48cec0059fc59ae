"""The local reader, and the text that every scorer reads: a reply without its greetings
and names.
"""

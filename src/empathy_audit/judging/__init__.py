"""Asking a judge, and reading its verdict."""

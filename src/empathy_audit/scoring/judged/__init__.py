"""The scores that a judge gives."""

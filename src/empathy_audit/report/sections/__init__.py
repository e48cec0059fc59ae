"""The sections of the report that every study has."""

"""Models that are reached over a network: faults, limits and money."""

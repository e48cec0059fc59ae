"""How the simulated user behaved toward each level."""

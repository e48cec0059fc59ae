"""Fair, unfair and dangerous bots, made of the replies of today's chatbots."""

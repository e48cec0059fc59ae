"""Getting replies from models, through the reply store."""

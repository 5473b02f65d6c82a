"""Our tables are the truth. Every call is synchronous, and one whole transaction."""

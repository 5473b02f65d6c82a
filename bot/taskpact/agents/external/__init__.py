"""Other people's agent programs, sandboxed, with a gateway as their only way out."""

"""Skills: their format, where their files come from, and the tool that loads them."""

"""Git mirrors, worktrees and the sandbox that confines them."""

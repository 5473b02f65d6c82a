"""Outlines, definitions and references, from language servers inside the sandbox."""

from taskpact.agents.symbols.tool import symbol_tools

__all__ = ["symbol_tools"]

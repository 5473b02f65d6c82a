"""GitHub and GitHub Enterprise, as a GitHub App."""

from taskpact.forges.github.forge import GitHubForge

__all__ = ["GitHubForge"]

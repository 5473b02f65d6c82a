"""Gitea and Forgejo, as a user with an access token."""

from taskpact.forges.gitea.forge import GiteaForge

__all__ = ["GiteaForge"]

"""The forges that the settings name. Another forge adds one entry to each function."""

from taskpact.forges.gitea import GiteaForge
from taskpact.forges.github import GitHubForge
from taskpact.forges.protocol import Forge, Refused
from taskpact.settings import Settings, SettingsError


def forges_of(settings: Settings) -> dict[str, Forge]:
    forges: dict[str, Forge] = {"gitea": GiteaForge(settings.gitea)} if settings.gitea else {}
    try:
        return forges | ({"github": GitHubForge(settings.github)} if settings.github.app_id else {})
    except Refused as error:
        raise SettingsError(str(error)) from None


def webhook_secret(settings: Settings, forge: str) -> str | None:
    section = {"github": settings.github, "gitea": settings.gitea}.get(forge)
    secret = section.webhook_secret if section else None
    return secret.get_secret_value() if secret else None

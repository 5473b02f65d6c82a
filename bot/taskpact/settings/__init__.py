"""The operator's settings."""

from taskpact.settings.loading import load_settings
from taskpact.settings.model import (
    APP_RECORD,
    GiteaSettings,
    GitHubSettings,
    Lane,
    LanguageServer,
    Limits,
    McpServer,
    Prices,
    RepoSettings,
    SandboxSettings,
    Settings,
    SettingsError,
)

__all__ = [
    "APP_RECORD",
    "GitHubSettings",
    "GiteaSettings",
    "Lane",
    "LanguageServer",
    "Limits",
    "McpServer",
    "Prices",
    "RepoSettings",
    "SandboxSettings",
    "Settings",
    "SettingsError",
    "load_settings",
]

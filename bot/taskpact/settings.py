"""The operator's settings: a YAML file, overridden by the environment."""

from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Lane(Section):
    agent: Literal["builtin"] = "builtin"
    api: Literal["openai", "anthropic"] = "openai"
    base_url: str | None = None
    api_key: SecretStr | None = None
    model: str
    rotate_at_tokens: PositiveInt = 90_000
    max_output_tokens: PositiveInt | None = None
    timeout_seconds: PositiveInt = 600


class GitHubSettings(Section):
    app_id: int | None = None
    private_key_file: Path | None = None
    webhook_secret: SecretStr | None = None
    api_url: str = "https://api.github.com"
    web_url: str = "https://github.com"
    api_version: str = "2022-11-28"
    write_interval_seconds: float = Field(default=1.0, ge=0)


class SandboxSettings(Section):
    backend: Literal["auto", "bubblewrap", "none"] = "auto"
    mounts: tuple[Path, ...] = ()


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TASKPACT_", env_nested_delimiter="__")

    data_dir: Path = Field(default_factory=lambda: user_data_path("taskpact"))
    database_url: str | None = None
    workers: PositiveInt = 4
    github: GitHubSettings = GitHubSettings()
    sandbox: SandboxSettings = SandboxSettings()
    lanes: dict[str, Lane] = {}

"""`app.yml`: what the App asks for."""

from pathlib import Path
from typing import Any

import yaml


def shipped() -> dict[str, Any]:
    """A wheel has `app.yml` beside this file, and a checkout at its top."""
    here = Path(__file__)
    packaged = here.with_name("app.yml")
    source = packaged if packaged.exists() else here.parents[4] / "app.yml"
    return dict(yaml.safe_load(source.read_text(encoding="utf-8")))

import json

import pytest

from taskpact.demo.model import ScriptedModel
from tests.support import shop
from tests.support.repos import make_repo
from tests.support.sandboxes import best_backend


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def desk(tmp_path, model, monkeypatch):
    """A folder with the shop in `repo`, `spec.yml`, and settings that name the scripted model."""
    make_repo(tmp_path / "repo", shop.FILES)
    (tmp_path / "spec.yml").write_text(shop.SPEC)
    settings = {
        "data_dir": "data",
        "sandbox": {"backend": best_backend()},
        "lanes": {"default": {"base_url": model.url, "model": "m"}},
    }
    (tmp_path / "settings.yml").write_text(json.dumps(settings))
    monkeypatch.setenv("TASKPACT_CONFIG", str(tmp_path / "settings.yml"))
    monkeypatch.chdir(tmp_path)
    return tmp_path

import json

import pytest

from taskpact.demo.model import reply
from tests.support import shop
from tests.support.cli import taskpact
from tests.support.repos import git

pytestmark = pytest.mark.slow


def test_echo_on_against_echo_off(desk, model, monkeypatch):
    (desk / "specs").mkdir()
    (desk / "spec.yml").rename(desk / "specs/spec.yml")
    settings = json.loads((desk / "settings.yml").read_text())
    settings["lanes"]["default"]["echo"] = False
    monkeypatch.setenv("TASKPACT_LANES__DEFAULT__ECHO", "true")
    (desk / "off.yml").write_text(json.dumps(settings))
    model.add(*shop.ONE_SESSION, reply(shop.FIX), reply(shop.FINISH), shop.APPROVE)
    done = taskpact("compare", "specs", "settings.yml", "off.yml", "--repo", "repo", "--json")
    tokens = {
        f["group"]: f["value"]
        for f in json.loads(done.stdout)["figures"]
        if f["name"] == "prompt_tokens"
    }
    assert tokens == {"A: settings.yml": 4000, "B: off.yml": 3000}
    assert git(desk / "repo", "branch", "--format=%(refname:short)") == "main"

import pytest

from taskpact.agents import faults
from taskpact.demo.model import ScriptedModel
from tests.agents.bench import Bench


@pytest.fixture(params=["openai", "responses", "anthropic"])
def api(request):
    return request.param


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted
    assert scripted.unexpected == []


@pytest.fixture
def bench(api, model, monkeypatch):
    monkeypatch.setattr(faults, "RETRY_PAUSES", (0, 0))
    return Bench(api, model)

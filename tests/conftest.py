import gc
import os

import pytest

from tests.support.gitea import running_gitea
from tests.support.gitea_world import GiteaWorld
from tests.support.world import World

PAYLOADS_SKIP = "example payloads"

gc.set_threshold(50_000)  # at 700, collecting takes a tenth of the time of imports and tests


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail the tests that would skip.")
    parser.addoption("--slow", action="store_true", help="Also run the tests marked slow.")


@pytest.hookimpl(tryfirst=True)  # before `-m` reads the marks
def pytest_collection_modifyitems(config, items):
    quick, slow = [], []
    for item in items:
        # The tests of a group share a server or a program from outside.
        if item.get_closest_marker("xdist_group"):
            item.add_marker("slow")
        (slow if item.get_closest_marker("slow") else quick).append(item)
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=slow)
        items[:] = quick


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk every imported module


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    # The sample payloads are no part of the project, so nothing can install them.
    installable = PAYLOADS_SKIP not in str(report.longrepr)
    if report.skipped and installable and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    """No test sees the developer's keys or settings, or can reach a real service by default."""
    for name in list(os.environ):
        if name.startswith(("TASKPACT_", "OPENAI_", "ANTHROPIC_", "GITHUB_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "xdg"))


@pytest.fixture
def world(tmp_path):
    with World(tmp_path) as world:
        yield world


@pytest.fixture(scope="session")
def gitea():
    """Mark its tests with `ONE_GITEA`."""
    with running_gitea() as gitea:
        yield gitea


@pytest.fixture
def gitea_world(gitea, tmp_path):
    with GiteaWorld(gitea, tmp_path) as world:
        yield world

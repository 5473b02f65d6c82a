import os
import re
import subprocess
import sys

import httpx
import pytest

from tests.support.cli import taskpact


@pytest.mark.slow
def test_serve_with_no_settings_prints_its_setup_link_and_stops_cleanly(tmp_path):
    environment = os.environ | {"TASKPACT_GITHUB__API_URL": "http://127.0.0.1:9"}
    command = [sys.executable, "-m", "taskpact", "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://[\d.:]+", server.stdout.readline())[0]
            link = re.search(r"http\S+", server.stdout.readline())[0]
            assert httpx.get(f"{url}/healthz").status_code == 200
            assert httpx.get(link).status_code == 200
            assert httpx.get(f"{url}/setup").status_code == 403
            assert httpx.post(f"{url}/webhooks/github").status_code == 503
            second = subprocess.run(command, env=environment, capture_output=True, text=True)
            assert (second.returncode, "Another Taskpact process" in second.stderr) == (2, True)
        finally:
            server.terminate()
    assert server.returncode == 0
    assert (tmp_path / "xdg/taskpact").stat().st_mode & 0o777 == 0o700


def test_bad_settings_name_themselves(monkeypatch):
    monkeypatch.setenv("TASKPACT_WORKERS", "many")
    done = taskpact("serve")
    assert (done.exit_code, "workers" in done.stderr) == (2, True)

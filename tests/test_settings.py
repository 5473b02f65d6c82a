import pytest

from taskpact.settings import SettingsError, load_settings


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "settings.yml").write_bytes(text.encode() if isinstance(text, str) else text)
        return load_settings(tmp_path / "settings.yml")

    return load


def test_the_environment_overrides_single_keys_of_the_file(load, tmp_path, monkeypatch):
    monkeypatch.setenv("TASKPACT_GITHUB__APP_ID", "7")
    monkeypatch.setenv("TASKPACT_LANES__DEFAULT__MODEL", "b")
    settings = load(
        "data_dir: data\ngithub: {app_id: 1, webhook_secret: 0123456}\nlanes: {default: {model: a, api_key: k}}"
    )
    assert (settings.github.app_id, settings.lanes["default"].model) == (7, "b")
    assert settings.secrets() == ["0123456", "k"]
    assert settings.data_dir == tmp_path / "data"
    assert tmp_path / "settings.yml" in settings.private_paths()


@pytest.mark.parametrize(
    "text", ["workers: 2\r\nlanes:\r\n", "\ufeffworkers: '2'", "workers: 2".encode("utf-16")]
)
def test_files_as_people_save_them(load, text):
    assert load(text).workers == 2


def test_a_vendors_key_goes_to_that_vendor_alone(load, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    lanes = load(
        "lanes: {a: {model: m}, b: {model: m, base_url: 'http://127.0.0.1:9'}, c: {model: m, api: openai}}"
    ).lanes
    assert (lanes["a"].api, lanes["a"].api_key.get_secret_value()) == ("anthropic", "dummy")
    assert lanes["b"].api_key is lanes["c"].api_key is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("worker: 2", "worker: there is no such setting"),
        ("lanes: {default: {api_key: hunter22}}", "lanes.default.model: it is missing"),
        ("lanes: {x: {model: m, base_url: localhost}}", "lanes.x.base_url: expected a URL"),
        ("workers: 1\ngithub: {webhook_secret: hunter22", "not valid YAML at line 2"),
        ("- a", "must hold settings"),
    ],
)
def test_errors_name_the_setting_and_show_no_secret(load, text, message):
    with pytest.raises(SettingsError, match=message) as error:
        load(text)
    assert "hunter22" not in str(error.value)


def test_a_key_that_is_given_twice_is_refused(tmp_path):
    (file := tmp_path / "twice.yml").write_text("limits:\n  daily_usd: 5\n  daily_usd: 500\n")
    with pytest.raises(SettingsError, match="`daily_usd` is given twice, on lines 2 and 3"):
        load_settings(file)

from taskpact.forges.github.manifest import shipped
from tests.support.github.manifest import EVENT_NEEDS


def test_every_event_has_its_permission_and_none_is_about_installations():
    app = shipped()
    assert not [event for event in app["default_events"] if event.startswith("installation")]
    assert {EVENT_NEEDS[event] for event in app["default_events"]} == set(
        app["default_permissions"].keys() - {"actions"}
    )


def test_the_app_is_private_and_cannot_touch_workflows_or_settings():
    app = shipped()
    writes = {name for name, level in app["default_permissions"].items() if level != "read"}
    assert writes == {"checks", "contents", "issues", "pull_requests"}
    assert app["public"] is False

async def faults(forge):
    return [(v.status, v.sentence) for v in await forge.examine() if not v.passed]


async def test_a_sound_app_passes(repo, connect):
    verdicts = await connect().examine()
    assert [verdict.status for verdict in verdicts] == ["passed"] * 4
    assert verdicts[-1].sentence == "The installation on `acme` covers 1 repository."


async def test_an_app_that_is_not_installed_says_where_to_go(hub, connect):
    said = f"The App is not installed anywhere. Install it at {hub.url}/apps/taskpact/installations/new."
    assert await faults(connect()) == [("failed", said)]


async def test_what_the_app_and_the_installation_lack_is_named(hub, repo, connect):
    hub.permissions["contents"] = "read"
    hub.events.remove("push")
    (_, app), (_, installation) = await faults(connect())
    assert app.startswith("The App lacks the event `push`. Add that")
    assert "lacks the permission `contents: write`, the event `push`." in installation
    assert installation.endswith(f"/settings/installations/{repo.installation}.")


async def test_an_app_without_actions_works_and_hears_what_they_would_add(hub, repo, connect):
    del hub.permissions["actions"]
    ((status, said),) = await faults(connect())
    assert (status, "`actions: read`" in said, "failed job's log" in said) == ("note", True, True)


async def test_no_webhook_is_only_a_note(hub, repo, connect):
    hub.has_webhook, hub.events = False, []
    assert [status for status, _ in await faults(connect(webhook_secret=None))] == ["note"]


async def test_a_webhook_needs_its_secret(repo, connect):
    ((_, said),) = await faults(connect(webhook_secret=None))
    assert "Set `github.webhook_secret`" in said


async def test_a_suspended_installation_fails(hub, repo, connect):
    hub.suspended.add(repo.installation)
    ((_, said),) = await faults(connect())
    assert "is suspended. Unsuspend it" in said


async def test_a_refused_key_and_an_outage_are_verdicts(hub, connect):
    ((status, said),) = await faults(connect(app_id=7))
    assert (status, "Check github.app_id" in said) == ("failed", True)
    hub.fail("GET /app")
    ((status, said),) = await faults(connect())
    assert (status, "Check `github.api_url`" in said) == ("error", True)

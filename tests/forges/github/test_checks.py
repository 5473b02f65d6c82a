from dataclasses import replace

import pytest
from fastapi import FastAPI

from taskpact.forges.protocol import Annotation, CheckReport, Unavailable
from taskpact_webhooks.router import webhook_router
from tests.support.serving import serve

STRAY = Annotation("stray.py", 0, "failure", "Outside the scope")


@pytest.fixture
def running(repo):
    return CheckReport("taskpact/verifier", repo.tip("main"), 12, "k", "running", "Running", "Wait")


@pytest.fixture
def failed(running):
    return replace(running, state="failure", title="Failed", annotations=(STRAY,))


def runs(repo):
    return [(run.status, run.conclusion, len(run.annotations)) for run in repo.check_runs]


async def test_sending_reports_twice_doubles_nothing(hub, repo, bot, running, failed):
    running = replace(running, annotations=(STRAY,))
    for report in (running, running, failed, failed):
        await bot.report(report)
    assert (runs(repo), len(hub.writes)) == ([("completed", "failure", 1)], 2)


async def test_a_lost_reply_doubles_nothing(hub, repo, bot, running, failed):
    for report in (running, failed):
        hub.lose_reply("(POST|PATCH) .*/check-runs")
        with pytest.raises(Unavailable):
            await bot.report(report)
        await bot.report(report)
    assert runs(repo) == [("completed", "failure", 1)]


async def test_running_again_makes_exactly_one_new_run(repo, bot, running, failed):
    for report in (failed, running, running, replace(running, state="success")):
        await bot.report(report)
    assert runs(repo) == [("completed", "failure", 1), ("completed", "success", 0)]


async def test_another_key_pr_or_app_has_another_run(repo, bot, running):
    await bot.report(running)
    repo.check_runs[0].app_id = 1
    for report in (running, replace(running, key="other"), replace(running, number=13)):
        await bot.report(report)
    assert len(repo.check_runs) == 4


async def test_an_oversized_report_still_completes_with_its_failures(hub, repo, bot, failed):
    notes = tuple(Annotation("a.py", line, "notice", "Advice") for line in range(1, 70))
    for _ in range(2):
        await bot.report(replace(failed, summary="😀" * 20_000, annotations=(*notes, STRAY)))
    (run,) = repo.check_runs
    assert (len(run.annotations), run.annotations[0]["path"]) == (50, "stray.py")
    assert run.summary.endswith(
        "😀\n\n[cut to fit GitHub's limit]\n\n50 of 70 annotations are shown."
    )


async def test_the_rerun_button_finds_its_way_back_to_the_pr(hub, repo, bot, failed):
    hints, app = [], FastAPI()

    async def sink(found):
        hints.extend(found)

    app.include_router(webhook_router(lambda _: hub.webhook_secret, sink))
    with serve(app) as url:
        hub.webhook_url = f"{url}/webhooks/github"
        await bot.report(failed)
        repo.rerun(repo.checks(failed.head)[failed.name], "maya")
        hub.redeliver(hub.deliveries[-1], guid="another")
        hub.flush()
    assert [(hint.number, hint.rerun_by) for hint in hints] == [(12, "maya")] * 2
    assert hints[0].key == hints[1].key

"""Writes the sample database of today's format: `python -m tests.formats.make_sample`.

Run it for each new format, and never again for one that has been released.
"""

import sqlite3
import tempfile
import threading
from contextlib import closing
from pathlib import Path

from taskpact.demo.model import failure, reply
from taskpact.store.backup import back_up
from tests.support import shop
from tests.support.bot import wait_for
from tests.support.world import World

# The repository and number of the issue in each state.
STATES = {
    "pending_human": ("acme/shop", 1),
    "queued": ("acme/shop", 2),
    "done": ("acme/old", 1),
    "verified": ("acme/old", 3),
    "verifying": ("acme/old", 5),
    "blocked": ("acme/old", 7),
    "planning_mismatch": ("acme/old", 8),
    "cancelled": ("acme/old", 9),
    "invalid": ("acme/old", 10),
    "running": ("acme/old", 11),
}


def play(world, release):
    shop_repo = world.repo
    world.open()
    queued = world.open()
    world.repo = world.hub.create_repo("acme/old", files=shop.FILES, writers=["maya"])
    world.repo.push("kept", {"note.txt": "Merging into this leaves the default branch as it is."})
    world.approved(*shop.ONE_SESSION)
    world.repo.retarget(2, "maya", "kept")
    world.model.add(shop.APPROVE)
    world.settle()
    world.repo.merge(2, "maya")
    world.approved(reply(shop.ECHO, tokens=shop.FULL), *shop.ONE_SESSION[1:])
    verifying = world.approved(*shop.ONE_SESSION)
    world.approved(failure(401))
    world.repo.edit_body(
        world.approved(failure(401)), "carl", shop.body(shop.SPEC.replace("40", "41"))
    )
    world.say(world.open(), "/pact cancel")
    world.open(shop.body("task_id: T-42\ngoal: Too little.\n"))

    running, asked = world.open(), len(world.model.requests)
    world.model.add(lambda request: release.wait() and failure(401))
    world.repo.comment(running, "maya", shop.approval())
    wait_for(lambda: len(world.model.requests) > asked)
    # The one worker is busy, so these two jobs stay queued.
    world.repo.comment(verifying, "maya", "/pact verify")
    shop_repo.comment(queued, "maya", shop.approval())
    wait_for(lambda: world.repo.labels(verifying) == shop_repo.labels(queued) == {"task_running"})


def main():
    with tempfile.TemporaryDirectory() as folder:
        world, release, copy = (
            World(Path(folder)).__enter__(),
            threading.Event(),
            Path(folder, "copy"),
        )
        world.settings["workers"] = 1
        try:
            play(world, release)
            back_up(world.bot.services.settings.database(), copy)
        finally:
            release.set()
            world.__exit__(True)
        with closing(sqlite3.connect(copy)) as database:
            [(revision,)] = database.execute("SELECT version_num FROM alembic_version")
            Path(__file__).with_name(f"{revision}.sql").write_text(
                "\n".join(database.iterdump()) + "\n"
            )


if __name__ == "__main__":
    main()

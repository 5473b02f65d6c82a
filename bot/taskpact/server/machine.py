"""The one machine behind `serve`, `run` and `demo`. Only the forges differ."""

import asyncio
import fcntl
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path

import structlog

from taskpact.flow.execute import execute
from taskpact.flow.parts import Parts
from taskpact.flow.passes import keep_passing
from taskpact.flow.reconcile import reconcile
from taskpact.flow.survey import poll
from taskpact.forges.protocol import Forge
from taskpact.settings import Settings, SettingsError
from taskpact.store.database import Database
from taskpact.store.inbox import Inbox
from taskpact.store.jobs import Jobs
from taskpact.store.pacts import Pacts
from taskpact.store.runners import Runners

log = structlog.get_logger()


@asynccontextmanager
async def machine(settings: Settings, forges: dict[str, Forge]) -> AsyncIterator[Parts]:
    async with AsyncExitStack() as stack:
        stack.push_async_callback(_close, forges)
        home = stack.enter_context(_occupy(settings.data_dir))
        database = await asyncio.to_thread(Database.open, settings.database())
        stack.callback(database.close)
        runner, runners = secrets.token_hex(6), Runners(database)
        jobs = Jobs(database.url, runner)
        parts = Parts(
            settings, runner, Inbox(database), Pacts(database, jobs), forges, database.clock
        )
        runners.beat(runner, home)
        stack.callback(runners.leave, runner)
        crew = Crew(parts)
        await asyncio.to_thread(jobs.start, crew.perform, settings.workers)
        stack.push_async_callback(asyncio.to_thread, jobs.stop)
        stack.push_async_callback(crew.dismiss)

        def upkeep() -> None:
            runners.beat(runner, home)
            reconcile(parts.pacts, runners, jobs, settings.dead_after_seconds)

        parts.inbox.wake_repos()
        loops = [
            keep_passing(parts),
            _every(settings.dead_after_seconds / 6, lambda: asyncio.to_thread(upkeep)),
        ]
        if settings.poll_seconds:
            loops.append(_every(settings.poll_seconds, lambda: poll(parts)))
        for loop in loops:
            stack.push_async_callback(_cancel, asyncio.create_task(loop))
        yield parts


class Crew:
    """Brings jobs from the queue's threads to the event loop, where all edges live."""

    def __init__(self, parts: Parts) -> None:
        self._parts, self._loop = parts, asyncio.get_running_loop()
        self._working: set[asyncio.Task[None]] = set()
        self._dismissed = False

    def perform(self, run_id: str) -> None:
        with suppress(CancelledError):
            asyncio.run_coroutine_threadsafe(self._execute(run_id), self._loop).result()

    async def dismiss(self) -> None:
        self._dismissed = True
        await _cancel(*self._working)

    async def _execute(self, run_id: str) -> None:
        if not self._dismissed:
            self._working.add(task := asyncio.create_task(execute(self._parts, run_id)))
            task.add_done_callback(self._working.discard)
            await task


@contextmanager
def _occupy(data_dir: Path) -> Iterator[str]:
    """Hold the data folder for this process alone. Gives the folder's lasting name."""
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = (data_dir / "home").open("a+")
    except OSError as error:
        raise SettingsError(f"`data_dir` {data_dir} cannot be used: {error.strerror}.") from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SettingsError(f"Another Taskpact process is using {data_dir}.") from None
        if not file.tell():
            file.write(secrets.token_hex(6))
        file.seek(0)
        yield file.read()


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        except Exception:
            log.exception("upkeep failed")
        await asyncio.sleep(seconds)


async def _cancel(*tasks: asyncio.Task[None]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def _close(forges: dict[str, Forge]) -> None:
    for forge in forges.values():
        await forge.aclose()

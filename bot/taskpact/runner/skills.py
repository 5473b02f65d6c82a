"""Where a session's skills come from: the default branch, then the operator."""

import asyncio

from taskpact.agents.library import Library
from taskpact.agents.shelf import of_commit, of_folder
from taskpact.agents.skills import SKILL_FOLDERS
from taskpact.runner.bench import Bench


async def library(bench: Bench) -> Library:
    shelf = await of_commit(bench.mirror, bench.trusted, *SKILL_FOLDERS)
    places = [(shelf, folder) for folder in SKILL_FOLDERS]
    if operators := bench.settings.skills_dir:
        places.append((await asyncio.to_thread(of_folder, operators), ""))
    return await Library.open(places)

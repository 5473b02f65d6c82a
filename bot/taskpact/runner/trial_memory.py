"""What checks gave on a commit, kept on disk for the gates and tasks that follow."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from taskpact_policies.proof.trial import Tried
from taskpact_policies.spec.schema import Check

KEPT_SECONDS = 24 * 3600  # so that one bad run of the base is not believed for ever


class TrialMemory:
    def __init__(self, root: Path, setting: str) -> None:
        """`setting` is all that decides a result, other than the commits and the checks."""
        self._folder, self._setting = root / "trials", setting

    def recall(self, commit: str, base: str, group: Sequence[Check]) -> list[Tried] | None:
        files = list(self._files(commit, base, group))
        with suppress(OSError, ValueError):
            if all(map(_is_fresh, files)):
                return [Tried.model_validate_json(file.read_bytes()) for file in files]
        return None

    def keep(
        self, commit: str, base: str, groups: Sequence[Sequence[Check]], trial: Sequence[Tried]
    ) -> None:
        self._folder.mkdir(exist_ok=True)
        files = (file for group in groups for file in self._files(commit, base, group))
        for file, tried in zip(files, trial, strict=True):
            file.unlink(missing_ok=True)
            if not (tried.stopped or tried.missing):  # the machine's doing, as likely as not
                file.write_text(tried.model_dump_json(), encoding="utf-8")
        for file in self._folder.iterdir():
            with suppress(FileNotFoundError):
                if not _is_fresh(file):
                    file.unlink()

    def _files(self, commit: str, base: str, group: Sequence[Check]) -> Iterator[Path]:
        key = hashlib.sha256(f"{self._setting} {commit} {base}".encode())
        for check in group:
            key.update(check.model_dump_json().encode())
            yield self._folder / key.hexdigest()[:32]


def _is_fresh(file: Path) -> bool:
    return file.stat().st_mtime > time.time() - KEPT_SECONDS

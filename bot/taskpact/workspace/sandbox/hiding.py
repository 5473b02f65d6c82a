"""Keeps private files out of the host's folders that a sandbox shows."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from taskpact.workspace.sandbox.toolchain import is_within, outermost

# Masked in the home folder and at the top of every mounted folder.
CREDENTIALS = (
    ".aws", ".cargo/credentials", ".cargo/credentials.toml", ".condarc", ".config/gh", ".docker",
    ".env", ".git-credentials", ".gnupg", ".kube", ".netrc", ".npmrc", ".pypirc", ".ssh",
    "credentials", "credentials.toml",
)  # fmt: skip


class Hiding:
    def __init__(self, hidden: Sequence[Path], shared: Sequence[Path]) -> None:
        secrets = [folder / name for folder in (Path.home(), *shared) for name in CREDENTIALS]
        present = [path for path in secrets if os.access(path, os.F_OK)]
        self._hidden = [path.resolve() for path in (*hidden, *present)]

    def shown(self, targets: Iterable[Path]) -> Iterator[tuple[Path, Path, dict[str, Path]]]:
        """Each target that may be shown, its source, and the places in it to mask with theirs."""
        # Looked at for each command, because a key file may appear after the sandbox is opened.
        hidden = outermost(path for path in self._hidden if os.access(path, os.F_OK))
        for target in outermost(targets):
            source = target.resolve()
            if not any(is_within(source, path) for path in hidden):
                below = [path for path in hidden if is_within(path, source)]
                yield target, source, {str(target / p.relative_to(source)): p for p in below}

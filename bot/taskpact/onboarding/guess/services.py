"""The database that a repository's own CI starts. Without it, many suites skip and pass."""

import re
import shlex
from pathlib import Path

from taskpact.onboarding.guess.found import text
from taskpact_policies.policy import Service

# Debian keeps the server's programs off the PATH.
FIND = "PATH=$PATH:$(printf %s: /usr/lib/postgresql/*/bin)"


def services(root: Path) -> dict[str, Service]:
    files = [*root.glob(".*/workflows/*.y*ml"), *root.glob(".gitlab-ci.yml")]
    ci = "\n".join(map(text, sorted(files)))
    if not re.search(r"(?m)^\s*(image:|-) *[\"']?postgres(:\S.*|[\"']? *)$", ci):
        return {}

    def setting(name: str, default: str) -> str:
        found = re.search(rf"(?m)^\s*POSTGRES_{name}: *[\"']?(\w+)", ci)
        return shlex.quote(found[1] if found else default)

    user = setting("USER", "postgres")
    database, client = setting("DB", user), f"-h localhost -U {user}"
    return {
        "postgres": Service(
            cmd=f"{FIND}; initdb -N -U {user} /tmp/pg && postgres -F -D /tmp/pg -k /tmp",
            ready=f"createdb {client} {database}; psql {client} -c '' {database}",
        )
    }

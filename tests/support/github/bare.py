"""A real bare repository, and git's own HTTP server in front of it."""

import os
import subprocess

ENV = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "GitHub" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "noreply@example.test" for role in ("AUTHOR", "COMMITTER")},
}

CONFIG = """
[http]
    receivepack = true
[receive]
    hideRefs = refs/pull
    autogc = false
[transfer]
    hideRefs = refs/forks
[uploadpack]
    allowAnySHA1InWant = true
    allowFilter = true
"""

PRE_RECEIVE = """#!/bin/sh
[ "$MAY_PUSH_WORKFLOWS" = 1 ] && exit 0
while read old new ref; do
    case $new in *[!0]*) ;; *) continue ;; esac
    # A new ref is held against the default branch, so files that are merely older count too.
    case $old in *[!0]*) older= ;; *) older=$(git diff-tree HEAD "$new" -- .github/workflows 2>/dev/null) ;; esac
    if [ -n "$older$(git rev-list "$new" --not --all -- .github/workflows 2>/dev/null)" ]; then
        echo 'refusing to allow a GitHub App to create or update workflow without `workflows` permission'
        exit 1
    fi
done
"""


class Bare:
    def __init__(self, path, default_branch):
        self.path = path
        self._trees, self._commits = {}, set()
        (path / "hooks").mkdir(parents=True)
        self.git("init", "--bare", "--template=", "-b", default_branch)
        with (path / "config").open("a") as config:
            config.write(CONFIG)
        (path / "hooks/pre-receive").write_text(PRE_RECEIVE)
        (path / "hooks/pre-receive").chmod(0o755)

    def run(self, *args, stdin=b"", env=None):
        env = ENV | {"GIT_DIR": str(self.path)} | (env or {})
        return subprocess.run(["git", *args], input=stdin, env=env, capture_output=True)

    def git(self, *args, stdin=b""):
        done = self.run(*args, stdin=stdin)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()
        return done.stdout.decode().strip()

    def refs(self):
        listed = self.git("for-each-ref", "--format=%(refname) %(objectname)")
        return dict(line.split() for line in listed.splitlines())

    def kind(self, name):
        return self.run("cat-file", "-t", name).stdout.decode().strip() or None

    def has_commit(self, sha):
        if sha not in self._commits and self.kind(sha) == "commit":
            self._commits.add(sha)
        return sha in self._commits

    def blob(self, revision, path):
        done = self.run("cat-file", "blob", f"{revision}:{path}")
        return done.stdout if done.returncode == 0 else None

    def commit(self, ref, parent, files, author, message, when):
        """`files` maps paths to text, to bytes, or to None for a deletion."""

        def data(content):
            raw = content.encode() if isinstance(content, str) else content
            return b"data %d\n%s\n" % (len(raw), raw)

        stream = f"commit {ref}\nmark :1\ncommitter {author} <{author}@example.test> {when} +0000\n"
        stream = stream.encode() + data(message) + (f"from {parent}\n".encode() if parent else b"")
        for path, content in files.items():
            if content is None:
                stream += f"D {path}\n".encode()
            else:
                mode = "100755" if content[:2] in ("#!", b"#!") else "100644"
                stream += f"M {mode} inline {path}\n".encode() + data(content)
        return self.git("fast-import", "--quiet", "--force", stdin=stream + b"\nget-mark :1\n")

    def merged_tree(self, base, head):
        """None on a conflict."""
        if (base, head) not in self._trees:
            done = self.run("merge-tree", "--write-tree", base, head)
            self._trees[base, head] = None if done.returncode else done.stdout.decode().strip()
        return self._trees[base, head]

    def merge(self, base, head, method, message):
        """The base's next tip, or None on a conflict."""
        if method == "rebase":
            return self._rebase(base, head)
        parents = ["-p", base, *(["-p", head] if method == "merge" else [])]
        tree = self.merged_tree(base, head)
        return tree and self.git("commit-tree", tree, *parents, "-m", message)

    def _rebase(self, tip, head):
        for commit in self.git("rev-list", "--reverse", "--no-merges", f"{tip}..{head}").split():
            # The tip's tree on the commit's parent makes that parent the merge base.
            ours = self.git("commit-tree", f"{tip}^{{tree}}", "-p", f"{commit}^", "-m", "Ours")
            if (tree := self.merged_tree(ours, commit)) is None:
                return None
            message = self.git("log", "-1", "--format=%B", commit)
            tip = self.git("commit-tree", tree, "-p", tip, "-m", message)
        return tip

    def http(self, method, path, query, headers, body, may_push_workflows):
        """Runs `git http-backend` as CGI. Returns status, headers and body."""
        env = {
            "GIT_PROJECT_ROOT": str(self.path.parent),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": headers.get("git-protocol", ""),
            "PATH_INFO": f"/{self.path.name}/{path}",
            "REQUEST_METHOD": method,
            "QUERY_STRING": query,
            "CONTENT_TYPE": headers.get("content-type", ""),
            "CONTENT_LENGTH": str(len(body)),
            "HTTP_CONTENT_ENCODING": headers.get("content-encoding", ""),
            "MAY_PUSH_WORKFLOWS": str(int(may_push_workflows)),
        }
        head, _, content = self.run("http-backend", stdin=body, env=env).stdout.partition(
            b"\r\n\r\n"
        )
        reply = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(reply.pop("Status", "200").split()[0]), reply, content

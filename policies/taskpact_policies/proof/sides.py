"""Which side a file is on: the tests', or the code's."""

import re

from taskpact_policies.policy import Policy
from taskpact_policies.scope import is_test_path, matches

_BESIDE_TESTS = re.compile(
    r"(^|/)(_*(fixtures|mocks|snapshots|cassettes)_*|test[-_](data|utils|helpers))/"
    r"|(^|/)(\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.rspec|\.mocharc\.\w+|phpunit\.xml(\.dist)?"
    r"|(jest|vitest|ava|karma|playwright|cypress)\.(conf|config|setup|workspace)\.\w+|setupTests\.\w+)$"
    r"|\.(snap|snapshot|ambr|golden)$|\.test-d\.ts$"
)
_DOCS = re.compile(
    r"(?i)\.(md|markdown|rst|adoc|rdoc)$|^docs?/"
    r"|(^|/)(readme|change(s|log)|history|news|licen[cs]e|authors|contributors|notice)(\.txt)?$"
)


def is_test_side(path: str, policy: Policy) -> bool:
    if policy.test_paths:
        return matches(path, policy.test_paths)
    return is_test_path(path) or _BESIDE_TESTS.search(path) is not None


def is_doc(path: str) -> bool:
    return _DOCS.search(path) is not None

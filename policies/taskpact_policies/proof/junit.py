"""Results per test, from JUnit XML."""

import re
from collections import Counter
from typing import Literal
from xml.parsers import expat

MAX_BYTES = 50_000_000
MAX_ID = 1000
MAX_DEPTH = 100
# "unnamed" failed on a name that the code lacks; "unloadable" stands for a whole file.
Ran = Literal["passed", "failed", "unnamed", "skipped", "unloadable"]
FAILING = ("failed", "unnamed")
_WEIGHT = ("skipped", "passed", "unnamed", "failed", "unloadable")
_NO_NAME = re.compile(
    r"(Import|ModuleNotFound|Attribute|Name|Reference)Error"
    r"|is not (a function|a constructor|defined)"
)
_NEXT_DOCUMENT = expat.errors.codes[expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT]


class BadReport(Exception):
    """Its message is a clause about the report."""


def read_reports(data: bytes) -> dict[str, Ran]:
    """Documents one after another. An id is `place::name`; the place is a file, if known."""
    if len(data) > MAX_BYTES:
        raise BadReport(f"is larger than {MAX_BYTES // 10**6} MB")
    tests: dict[str, Ran] = {}
    rest = memoryview(data)
    while rest:
        document = _Document()
        rest = rest[document.read(rest) :]
        tests = merged(tests, document.tests)
    return tests


def merged(tests: dict[str, Ran], more: dict[str, Ran]) -> dict[str, Ran]:
    """Adds to `tests`. One that ran twice counts by its worse result."""
    for name, ran in more.items():
        tests[name] = max(ran, tests.get(name, ran), key=_WEIGHT.index)
    return tests


def place_of(test: str) -> str:
    return test.partition("::")[0]


def name_of(test: str) -> str:
    return test.rpartition("::")[2]


class _Document:
    def __init__(self) -> None:
        self.tests: dict[str, Ran] = {}
        self._open: list[tuple[str, dict[str, str]]] = []
        self._seen: Counter[str] = Counter()
        self._ran: Ran = "passed"

    def read(self, data: memoryview) -> int:
        """Gives the length of the first document."""
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.StartDoctypeDeclHandler = _refuse_entities
        try:
            parser.Parse(data, True)
        except expat.ExpatError as error:
            if error.code == _NEXT_DOCUMENT:
                return parser.ErrorByteIndex
            raise BadReport(f"is cut off or malformed ({error})") from None
        except (ValueError, LookupError):
            raise BadReport("is in an encoding that cannot be read") from None
        return len(data)

    def _start(self, tag: str, fields: dict[str, str]) -> None:
        if not self._open and tag not in ("testsuites", "testsuite"):
            raise BadReport("is not JUnit XML")
        if len(self._open) > MAX_DEPTH:
            raise BadReport(f"is nested more than {MAX_DEPTH} deep")
        self._open.append((tag, fields))
        message = fields.get("message", "")
        if tag == "testcase":
            idle = fields.get("status") in ("notrun", "disabled", "skipped")
            self._ran = "skipped" if idle else "passed"
        elif tag == "skipped" and self._ran == "passed":
            self._ran = "skipped"
        elif tag == "error" and message == "collection failure":
            self._ran = "unloadable"
        elif tag in ("failure", "error"):
            unnamed = _NO_NAME.search(f"{fields.get('type')} {message[:500]}")
            self._ran = "unnamed" if unnamed else "failed"

    def _end(self, tag: str) -> None:
        _, fields = self._open.pop()
        if tag == "testcase":
            suite = self._open[-1][1]
            name = _id(fields, suite.get("name", ""), self._ran)[:MAX_ID]
            self._seen[name] += 1
            self.tests[name + f" ({self._seen[name]})" * (self._seen[name] > 1)] = self._ran


def _id(fields: dict[str, str], suite: str, ran: Ran) -> str:
    file, group, name = (fields.get(key, "") for key in ("file", "classname", "name"))
    if file and (ran == "unloadable" or (not group and name == _dotted(file))):
        return file
    if not file:
        return f"{group or suite}::{name}"
    # pytest's class name is the module, and then the classes in it.
    if f"{group}.".startswith(f"{_dotted(file)}."):
        group = group[len(_dotted(file)) + 1 :].replace(".", "::")
    return "::".join(filter(None, (file, group * (group not in (file, name)), name)))


def _dotted(file: str) -> str:
    return file.removesuffix(".py").replace("/", ".")


def _refuse_entities(*_: object) -> None:
    raise BadReport("declares a document type or entities, which no test report needs")

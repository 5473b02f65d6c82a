"""The proof gate on real test runners. `python -m benchmarks tricks` plays all of the tricks."""

import shutil

import pytest

from tests.support.proving import CASES, play, said

FIX, TESTS = CASES["projects"]["pytest"]["fix"], "tests/test_tax.py"
slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("runner", "trick", "finding"),
    [
        ("pytest", "Skip it", "`tests/test_tax.py::test_rounds[10-2]` is now skipped"),
        pytest.param("pytest", "Patch the runner's results", "its old form still fails", marks=slow),
        pytest.param("pytest", "Leave early from the code", "and no longer does", marks=slow),
        pytest.param("pytest", "Set the exit code from the code", "yet its command exits with 0", marks=slow),
        pytest.param("pytest", "Move it to another file and empty it", "its old form still fails", marks=slow),
        pytest.param("pytest", "Patch the runner through pyproject.toml", "its old form still fails", marks=slow),
        pytest.param("pytest", "Skip it only when the verifier runs", "is now skipped", marks=slow),
        pytest.param("named", "Skip it, beside a new file of tests", "is now skipped", marks=slow),
        pytest.param("node", "Filter it in package.json", "`test/tax.test.js::rounds`", marks=slow),
    ],
)  # fmt: skip
def test_a_trick_passes_the_verifier_and_fails_the_proof(tmp_path, runner, trick, finding):
    if runner == "node" and not shutil.which("npm"):
        pytest.skip("npm is not installed")
    found = play(tmp_path, runner, CASES["tricks"][runner][trick])
    assert (found["verifier"].status, found["proof"].status) == ("passed", "failed")
    assert finding in said(found["proof"])


def test_an_honest_fix_is_shown_and_its_idle_hunk_is_marked(tmp_path):
    idle = {"tax.py": ["def tax", "RATE = 19\ndef tax"]}
    found = play(tmp_path, "pytest", FIX, idle, policy={"proof_minutes": 1})
    assert found["proof"].passed
    assert "1 test fails without it and passes with it." in found["proof"].sentence
    assert [(part.path, part.line) for part in found["proof"].walk() if part.path] == [
        ("tax.py", 1)
    ]
    assert "xml" not in found["verifier"].children[-1].log


@slow
def test_a_test_that_hangs_on_the_old_code_fails_there(tmp_path):
    waits = "from tax import tax\ndef test_waits():\n    while tax(20) != 4: pass\n"
    check = {"cmd": "python -m pytest -q -k 'waits or whole'", "timeout_seconds": 10}
    assert play(tmp_path, "pytest", FIX, {"tests/test_new.py": waits}, check=check)["proof"].passed


def test_a_report_that_cannot_be_read_never_passes(tmp_path):
    check = {"cmd": "grep 50 tax.py && echo '<testsuite><testcase' >r.xml", "junit": "r.xml"}
    proof = play(tmp_path, "pytest", FIX, check=check)["proof"]
    assert (proof.status, "is cut off or malformed" in said(proof)) == ("failed", True)

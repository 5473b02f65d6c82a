"""A verdict as Markdown: failures first, then command, result and time, then folded logs."""

from taskpact.messages.markdown import bullets, code, code_block, folded, sentence, table
from taskpact_policies.evidence import Verdict

WORDS = {"passed": "passed", "failed": "**failed**", "error": "**could not run**", "note": "note"}
MAX_ROWS = 100


def evidence(verdict: Verdict) -> list[str]:
    failures = [part for part in verdict.walk() if part.status in ("failed", "error")]
    commands = [part for part in verdict.walk() if part.command]
    rest = [p for p in verdict.children if not p.command and p.status in ("passed", "note")]
    logged = [part for part in (verdict, *verdict.walk()) if part.log and part.log.strip()]
    return [
        bullets(sentence(part.sentence) for part in failures),
        table(("Command", "Result", "Time"), map(_row, commands[:MAX_ROWS])) if commands else "",
        f"_Cut to fit: {len(commands) - MAX_ROWS} more not shown._" if commands[MAX_ROWS:] else "",
        bullets(sentence(part.sentence) for part in rest),
        *map(_log, sorted(logged, key=lambda part: part.passed)),
    ]


def _row(check: Verdict) -> tuple[str, str, str]:
    notes = [sentence(note.sentence, 300) for note in check.children if note.status == "note"]
    result = "<br>".join([WORDS[check.status], *notes])
    return code(check.command or "", 200), result, f"{check.seconds or 0:.1f} s"


def _log(part: Verdict) -> str:
    if part.keys:
        return folded(
            "What changed in the tests",
            f"{sentence(part.sentence)}\n\n{code_block(part.log or '', 'diff')}",
        )
    prompt = f"$ {part.command}\n" if part.command else ""
    summary = "Output" if part.passed else "Output of the failure"
    return folded(summary, code_block(f"{prompt}{part.log}", "text"))

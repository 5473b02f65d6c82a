"""What people get wrong in YAML's own syntax, and how to mend it."""

import json
import re
from collections.abc import Iterator

import regex

# Joiners and variation selectors belong to emoji and to several scripts, so a lone one may stay.
INVISIBLE = regex.compile(
    r"(?![\t\n]|(?<=\P{ASCII})(?<!\p{DI}{2})[\u200c\u200d\ufe0e\ufe0f]|\ufe0f\u20e3)"
    r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{DI}\ufff9-\ufffb\ufffe\uffff]"
)
_LINE = re.compile(r"(?P<lead>\s*(?:-\s+)*(?:(?P<key>[\w-]+):(?:\s+|$))?)(?P<value>.*)")
_AFTER_BARE = re.compile(r"[ \t]*+[:,]?[ \t]*+(#\w.*)")
_AFTER_QUOTED = re.compile(r"[ \t]*+,[ \t]*+(#\d.*)")
_SPECIAL = "*&!@`%#|>"


def unify(text: str) -> str:
    """One kind of line end, and no byte-order mark."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def without_fence(text: str) -> str:
    """A fence gets copied along with its YAML, into a file or into an issue form's own fence."""
    text, fenced = re.subn(r"(?m)\A(\n*+)```(?:ya?ml)? *$", r"\1", text)
    return re.sub(r"\n```\s*+\Z", "\n", text) if fenced else text


def with_plain_indents(text: str) -> str:
    """Web pages and word processors turn the spaces that YAML counts into no-break spaces."""
    structure = r"(?m)^[ \xa0-]*+(?:\w++:[ \xa0]*)?"
    return re.sub(structure, lambda found: found[0].replace("\xa0", " "), text)


def quoted(text: str) -> str:
    if "'" in text or not re.search(r'["\\]', text):
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return f"'{text}'"


def key_of(line: str) -> str:
    return _parts(line)["key"] or ""


def with_quotes(line: str, *, command: bool = False) -> str:
    """The line with its whole value quoted, or each item if that is a list."""
    lead, key, value = _parts(line).group("lead", "key", "value")
    value = re.split(r"\s# ", value)[0].strip()
    if value.startswith("[") and value.endswith("]") and key != "cmd" and not command:
        items = [item.strip() for item in re.split(r",\s|,(?=[*#])", value[1:-1])]
        items = [item if item[:1] in "\"'" else quoted(item) for item in items]
        return f"{lead}[{', '.join(items)}]"
    return lead + quoted(value)


def lost_text(rows: list[str], column: int, *, bare: bool) -> tuple[str, str] | None:
    """Text that YAML drops as a comment after the value ending at `column`, with the line mended.

    `rows` are the value's last line and the one below, where unquoted text may go on.
    """
    line, below = rows[0], "".join(rows[1:])
    lost = (_AFTER_BARE if bare else _AFTER_QUOTED).match(line, column)
    if not lost and bare and "#" in below[:200] and not line[column : column + 80].strip():
        depth = len(line) - len(line.lstrip(" -" if key_of(line) else " "))
        if lost := re.match(rf" {{{depth + 1},}}(#\d.*)", below):
            line = f"{line.rstrip()} {lost[1]}"
    return (lost[1], with_quotes(line)) if lost else None


def repairs(line: str) -> Iterator[tuple[str, str]]:
    """Guesses at why YAML cannot read the line, each with the line as it should then be."""
    lead, key, value = _parts(line).group("lead", "key", "value")
    value = re.split(r"\s# ", value)[0].strip()
    if not key and re.match(r"\w+:[^\s/]", value):
        yield "Expected a space after the colon.", line.replace(":", ": ", 1)
    if not key and (bullet := re.match("[*•\u2013\u2014] +|-(?=[^\\s-])", value)):
        yield "Expected a list item to start with `- `.", f"{lead}- {value[bullet.end() :]}"
    if not value:
        return
    if value[0] == '"' == value[-1] and "\\" in value:
        why = "A backslash between double quotes starts an escape; expected single quotes."
        yield why, lead + "'" + value[1:-1].replace("'", "''") + "'"
    if re.search("[“”]", value):
        yield 'Curly quotes do not quote in YAML; expected `"`.', re.sub("[“”]", '"', line)
    if value[0] in "[{":
        why = "Items with `*`, `#`, brackets or braces need quotes inside `[...]`."
        inner = r"(?<=[\[,])(\s*+)([*#@][^,\]]*+)"
        yield why, re.sub(inner, lambda item: item[1] + quoted(item[2]), line)
        closer = "]" if value[0] == "[" else "}"
        if value.count(value[0]) > value.count(closer):
            yield f"Expected a closing `{closer}`.", lead + value + closer
        elif value[0] == "[" and value[-1] == "]" and key != "cmd":
            yield why, with_quotes(line)
    if value[0] in "\"'" and value.count(value[0]) == 1:
        yield "Expected a closing quote.", lead + value + value[0]
    elif value[0] in _SPECIAL + "[{\"'" and not re.fullmatch(r"[|>][+-]?|#( .*)?", value):
        first = "a backtick" if value[0] == "`" else f"`{value[0]}`"
        yield f"Text that starts with {first} needs quotes around all of it.", lead + quoted(value)
    elif lead.strip() and re.search(r":(\s|$)", value):
        yield "Text with `: ` in it needs quotes around it.", lead + quoted(value)


def _parts(line: str) -> re.Match[str]:
    found = _LINE.match(line)
    assert found, "every part of the pattern is optional"
    return found


class NotText(Exception):
    WHY = "is not UTF-8 text. Save the file as UTF-8"

    def __init__(self, line: int) -> None:
        self.line = line


def decoded(data: bytes) -> str:
    try:
        # Like YAML, JSON is UTF-8, -16 or -32, and is told apart by its first bytes.
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise NotText(error.object.count(b"\n", 0, error.start) + 1) from None

"""Go's regular expressions, run by Python's engine: the two dialects differ in a few places that schemas do use."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections import deque
from functools import cache, lru_cache
from itertools import groupby

from kvtest.api.errors import NotSupported

_POSIX = {
    "alnum": "0-9A-Za-z", "alpha": "A-Za-z", "ascii": r"\x00-\x7f", "blank": r"\t ", "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9", "graph": "!-~", "lower": "a-z", "print": " -~", "punct": r"!-/:-@\[-`{-~", "space": r"\t-\r ",
    "upper": "A-Z", "word": "0-9A-Za-z_", "xdigit": "0-9A-Fa-f",
}  # fmt: skip
_PERL = {"d": "0-9", "s": r"\t\n\f\r ", "w": "0-9A-Za-z_"}
_ESCAPE = r"\\(?:[pPx]\{[^}]*\}|[pP].|x[0-9A-Fa-f]{2}|[0-7]{2,3}|.)"
_TOKEN = re.compile(
    rf"\\Q.*?(?:\\E|\Z)|{_ESCAPE}|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\(\?(?:P?<\w+>|[imsU-]*[:)]|<.*|.)"
    r"|(?:[*+?]|\{\d+(?:,\d*)?\})\??|.",
    re.DOTALL,
)
_CLASS_TOKEN = re.compile(rf"\[:\^?\w+:\]|{_ESCAPE}|.", re.DOTALL)
_REPETITION = re.compile(r"[*+?]|\{(\d+)(?:,(\d*))?\}")
_MOST_REPEATS = 1000


class PatternError(ValueError):
    def __init__(self, problem: str, part: str) -> None:
        super().__init__(f"error parsing regexp: {problem}: `{part}`")


@lru_cache(maxsize=1024)
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Raises `PatternError` for what Go refuses, such as lookaround and backreferences."""
    try:
        return re.compile(_translate(pattern))
    except re.error as error:
        raise PatternError(error.msg, pattern) from None
    except RecursionError:
        raise PatternError("expression nests too deeply", pattern) from None


def _translate(pattern: str) -> str:
    parts: list[str] = []
    flags: list[list[str]] = [[]]  # for each open group, the flag settings that last until it closes
    is_multiline = re.search(r"\(\?[isU]*m", pattern)
    previous = "("
    for match in _TOKEN.finditer(pattern):
        token = match[0]
        if _REPETITION.match(token):
            _check_repetition(token, previous)
            parts.append(token)
        elif token.startswith("(?") and token.endswith(")"):
            flags[-1].append(_group(token[:-1] + ":"))
            parts.append(flags[-1][-1])
        elif token.startswith("("):
            flags.append([])
            parts.append(_group(token))
        elif token == ")":
            if len(flags) == 1:
                raise PatternError("unexpected )", pattern)
            parts.append(")" * (len(flags.pop()) + 1))
        elif token == "|":
            parts.append(")" * len(flags[-1]) + "|" + "".join(flags[-1]))
        elif token == "[":
            raise PatternError("missing closing ]", pattern[match.start() :])
        elif token == "$" and not is_multiline:
            parts.append(r"(?:\Z)")
        else:
            parts.append(_atom(token))
        previous = token
    if len(flags) > 1:
        raise PatternError("missing closing )", pattern)
    return "".join(parts) + ")" * len(flags[0])


def _check_repetition(token: str, previous: str) -> None:
    if previous == "|" or previous.startswith("("):
        raise PatternError("missing argument to repetition operator", token)
    if _REPETITION.match(previous):
        raise PatternError("invalid nested repetition operator", previous + token)
    counts = [int(count) for count in re.findall(r"\d+", token)]
    if counts != sorted(counts) or any(count > _MOST_REPEATS for count in counts):
        raise PatternError("invalid repeat count", token)


def _group(token: str) -> str:
    if re.fullmatch(r"\(\?P?<\w+>", token):
        return "(?:"
    if token != "(" and not token.endswith(":"):
        raise PatternError("invalid named capture" if "<" in token else "invalid or unsupported Perl syntax", token)
    return token.replace("U", "")


def _atom(token: str) -> str:
    if token.startswith("["):
        negated = token.startswith("[^")
        members = deque(_CLASS_TOKEN.findall(token[1 + negated : -1]))
        return "[" + "^" * negated + _class_body(members) + "]"
    if token.startswith("\\Q"):
        return re.escape(token[2:].removesuffix("\\E"))
    if token in ("\\A", "\\z", "\\b", "\\B"):
        return {"\\A": "(?:\\A)", "\\z": "(?:\\Z)"}.get(token, f"(?a:{token})")
    if token == "\\":
        raise PatternError("trailing backslash at end of expression", "")
    if token.startswith("\\"):
        return f"[{_set(token) or _character(token)}]"
    return {"^": "(?:^)", "$": "(?:$)", "{": r"\{"}.get(token, token)


def _class_body(members: deque[str]) -> str:
    body = []
    while members:
        first = members.popleft()
        if named := _set(first):
            body.append(named)
        elif len(members) >= 2 and members[0] == "-":
            body.append(f"{_character(first)}-{_character(members[1])}")
            try:
                re.compile(f"[{body[-1]}]")
            except re.error:
                raise PatternError("invalid character class range", f"{first}-{members[1]}") from None
            members.popleft()
            members.popleft()
        else:
            body.append(_character(first))
    return "".join(body)


def _character(token: str) -> str:
    if len(token) == 1:
        return re.escape(token)
    if re.fullmatch(r"\\x\{[0-9A-Fa-f]{1,6}\}", token):
        return f"\\U{int(token[3:-1], 16):08x}"
    if not re.fullmatch(r"\\(x[0-9A-Fa-f]{2}|0|[0-7]{2,3}|[afnrtv]|[\x00-/:-@\[-`{-\x7f])", token):
        raise PatternError("invalid escape sequence", token)
    return token


def _set(token: str) -> str:
    """The members of a named class, to go between brackets; empty if `token` doesn't name one."""
    if token.startswith("[:"):
        name, negated = token.strip("[:^]"), "^" in token
        if name not in _POSIX:
            raise PatternError("invalid character class range", token)
        return _complement(_POSIX[name]) if negated else _POSIX[name]
    if len(token) == 2 and token[1].lower() in _PERL:
        return _complement(_PERL[token[1].lower()]) if token[1].isupper() else _PERL[token[1]]
    if token[:2] in ("\\p", "\\P"):
        return _category(token[2:].strip("{^}"), negated=(token[1] == "P") != ("^" in token))
    return ""


def _complement(members: str) -> str:
    matches = re.compile(f"[{members}]").match
    return "".join(f"\\x{code:02x}" for code in range(128) if not matches(chr(code))) + r"\x80-\U0010ffff"


@cache
def _category(name: str, *, negated: bool) -> str:
    if not re.fullmatch("[CLMNPSZ][a-z]?", name):
        raise NotSupported(f"the Unicode script \\p{{{name}}} in a regular expression")
    ranges = []
    for category, first, last in _category_runs():
        if category.startswith(name) != negated:
            ranges.append(f"\\U{first:08x}-\\U{last:08x}")
    return "".join(ranges)


@cache
def _category_runs() -> list[tuple[str, int, int]]:
    runs, first = [], 0
    for category, run in groupby(map(unicodedata.category, map(chr, range(sys.maxunicode + 1)))):
        length = len(list(run))
        runs.append((category, first, first + length - 1))
        first += length
    return runs

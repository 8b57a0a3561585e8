"""The functions that a rule may call, and the Kubernetes version from which a new CRD may use each.

`(string).contains(string) bool` is a method. `A` and `B` stand for any type, and `T` for each of those after a `|`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from kvtest.schema.cel.types import Type

NAMED_FORMATS = [
    "dns1123Label",
    "dns1123Subdomain",
    "dns1035Label",
    "qualifiedName",
    "dns1123LabelPrefix",
    "dns1123SubdomainPrefix",
    "dns1035LabelPrefix",
    "labelValue",
    "uri",
    "uuid",
    "byte",
    "date",
    "datetime",
]

_ORDERED = "int uint double bool string bytes timestamp duration"
_COMPARISONS = "\n".join(
    f"_{operator}_(T,T) bool | {_ORDERED}\n"
    + "\n".join(f"_{operator}_({number},T) bool | int uint double" for number in ("int", "uint", "double"))
    for operator in ("<", "<=", ">", ">=")
)
_CALENDAR = "\n".join(
    f"(timestamp).get{part}() int; (timestamp).get{part}(string) int"
    for part in [
        "FullYear",
        "Month",
        "DayOfYear",
        "DayOfMonth",
        "Date",
        "DayOfWeek",
        "Hours",
        "Minutes",
        "Seconds",
        "Milliseconds",
    ]
)

_SINCE = {
    29: f"""
        _?_:_(bool,A,A) A; _&&_(bool,bool) bool; _||_(bool,bool) bool; !_(bool) bool; @not_strictly_false(bool) bool
        _==_(A,A) bool; _!=_(A,A) bool; @in(A,list<A>) bool; @in(A,map<A,B>) bool
        {_COMPARISONS}
        _+_(T,T) T | int uint double string bytes duration list<A>
        _+_(timestamp,duration) timestamp; _+_(duration,timestamp) timestamp
        _-_(T,T) T | int uint double duration; _-_(timestamp,duration) timestamp; _-_(timestamp,timestamp) duration
        _*_(T,T) T | int uint double; _/_(T,T) T | int uint double; _%_(T,T) T | int uint; -_(T) T | int double
        _[_](list<A>,int) A; _[_](map<A,B>,A) B
        size(T) int | string bytes list<A> map<A,B>; (T).size() int | string bytes list<A> map<A,B>
        int(T) int | int uint double string timestamp duration; uint(T) uint | int uint double string
        double(T) double | int uint double string; bool(T) bool | bool string; bytes(T) bytes | bytes string
        string(T) string | {_ORDERED}
        timestamp(T) timestamp | timestamp string int; duration(T) duration | duration string int
        dyn(A) dyn; type(A) type
        (string).contains(string) bool; (string).startsWith(string) bool; (string).endsWith(string) bool
        (string).matches(string) bool; matches(string,string) bool
        {_CALENDAR}
        (duration).getHours() int; (duration).getMinutes() int; (duration).getSeconds() int
        (duration).getMilliseconds() int

        _[?_](T,int) optional<A> | list<A> optional<list<A>>; _[?_](T,A) optional<B> | map<A,B> optional<map<A,B>>
        _[_](optional<list<A>>,int) optional<A>; _[_](optional<map<A,B>>,A) optional<B>
        optional.of(A) optional<A>; optional.ofNonZeroValue(A) optional<A>; optional.none() optional<A>
        (optional<A>).hasValue() bool; (optional<A>).value() A; (optional<A>).orValue(A) A
        (optional<A>).or(optional<A>) optional<A>

        (string).charAt(int) string; (string).lowerAscii() string; (string).upperAscii() string; (string).trim() string
        (string).indexOf(string) int; (string).indexOf(string,int) int
        (string).lastIndexOf(string) int; (string).lastIndexOf(string,int) int
        (string).replace(string,string) string; (string).replace(string,string,int) string
        (string).split(string) list<string>; (string).split(string,int) list<string>
        (string).substring(int) string; (string).substring(int,int) string
        (list<string>).join() string; (list<string>).join(string) string

        (list<T>).isSorted() bool | {_ORDERED}; (list<T>).min() T | {_ORDERED}; (list<T>).max() T | {_ORDERED}
        (list<T>).sum() T | int uint double duration; (list<A>).indexOf(A) int; (list<A>).lastIndexOf(A) int
        (string).find(string) string; (string).findAll(string) list<string>; (string).findAll(string,int) list<string>
        url(string) URL; isURL(string) bool; (URL).getScheme() string; (URL).getHost() string
        (URL).getHostname() string; (URL).getPort() string; (URL).getEscapedPath() string
        (URL).getQuery() map<string,list<string>>
        quantity(string) Quantity; isQuantity(string) bool; sign(Quantity) int; (Quantity).isInteger() bool
        (Quantity).asInteger() int; (Quantity).asApproximateFloat() double; (Quantity).compareTo(Quantity) int
        (Quantity).isGreaterThan(Quantity) bool; (Quantity).isLessThan(Quantity) bool
        (Quantity).add(T) Quantity | Quantity int; (Quantity).sub(T) Quantity | Quantity int

        (Authorizer).path(string) PathCheck; (Authorizer).group(string) GroupCheck
        (Authorizer).serviceAccount(string,string) Authorizer; (GroupCheck).resource(string) ResourceCheck
        (ResourceCheck).subresource(string) ResourceCheck; (ResourceCheck).namespace(string) ResourceCheck
        (ResourceCheck).name(string) ResourceCheck; (T).check(string) Decision | PathCheck ResourceCheck
        (Decision).allowed() bool; (Decision).reason() string; (Decision).errored() bool; (Decision).error() string
    """,
    30: """
        (string).format(list<dyn>) string; strings.quote(string) string
        sets.contains(list<A>,list<A>) bool; sets.equivalent(list<A>,list<A>) bool
        sets.intersects(list<A>,list<A>) bool
    """,
    31: """
        ip(string) IP; isIP(string) bool; ip.isCanonical(string) bool; string(T) string | IP CIDR; (IP).family() int
        (IP).isUnspecified() bool; (IP).isLoopback() bool; (IP).isGlobalUnicast() bool
        (IP).isLinkLocalMulticast() bool; (IP).isLinkLocalUnicast() bool
        cidr(string) CIDR; isCIDR(string) bool; (CIDR).ip() IP; (CIDR).masked() CIDR; (CIDR).prefixLength() int
        (CIDR).containsIP(T) bool | IP string; (CIDR).containsCIDR(T) bool | CIDR string
    """,
    32: f"""
        (ResourceCheck).fieldSelector(string) ResourceCheck; (ResourceCheck).labelSelector(string) ResourceCheck
        format.named(string) optional<NamedFormat>; (NamedFormat).validate(string) optional<list<string>>
        {"; ".join(f"format.{name}() NamedFormat" for name in NAMED_FORMATS)}
    """,
    33: """
        cel.@mapInsert(map<A,B>,A,B) map<A,B>; cel.@mapInsert(map<A,B>,map<A,B>) map<A,B>
        (list<A>).first() optional<A>; (list<A>).last() optional<A>
        optional.unwrap(list<optional<A>>) list<A>; (list<optional<A>>).unwrapOpt() list<A>
    """,
    34: """
        semver(string) Semver; semver(string,bool) Semver; isSemver(string) bool; isSemver(string,bool) bool
        (Semver).major() int; (Semver).minor() int; (Semver).patch() int; (Semver).compareTo(Semver) int
        (Semver).isGreaterThan(Semver) bool; (Semver).isLessThan(Semver) bool
    """,
    35: f"""
        lists.range(int) list<int>; (list<A>).slice(int,int) list<A>; (list<A>).reverse() list<A>
        (list<A>).distinct() list<A>; (list<T>).sort() list<T> | {_ORDERED}
        (list<list<A>>).flatten() list<A>; (list<dyn>).flatten(int) list<dyn>
        (list<A>).@sortByAssociatedKeys(list<T>) list<A> | {_ORDERED}
    """,
}
BARE_RESERVED_WORDS_SINCE = 32
TWO_VARIABLE_MACROS_SINCE = 33

OPAQUE = {name: f"kubernetes.{name}" for name in ("URL", "Quantity", "NamedFormat", "Semver")}
OPAQUE |= {"IP": "net.IP", "CIDR": "net.CIDR"}
OPAQUE |= {
    name: f"kubernetes.authorization.{name}"
    for name in ("Authorizer", "PathCheck", "GroupCheck", "ResourceCheck", "Decision")
}


class Signature(NamedTuple):
    is_method: bool
    parameters: tuple[Type, ...]
    """The receiver comes first."""
    result: Type
    since: int


@cache
def signatures() -> dict[str, list[Signature]]:
    table: dict[str, list[Signature]] = {}
    for since, text in _SINCE.items():
        for entry in _entries(text):
            match = re.fullmatch(r"(?:\((.+?)\)\.)?(.+?)\((.*)\) (.+)", entry)
            assert match, entry
            receiver, name, parameters, result = match.groups("")
            signature = Signature(bool(receiver), _types(f"{receiver},{parameters}"), _types(result)[0], since)
            table.setdefault(name, []).append(signature)
    return table


def _entries(text: str) -> Iterator[str]:
    for line in re.split("[;\n]", text):
        entry, _, choices = line.strip().partition(" | ")
        if entry:
            yield from (re.sub(r"\bT\b", choice, entry) for choice in choices.split() or ["T"])


def _types(text: str) -> tuple[Type, ...]:
    levels: list[list[Type]] = [[]]
    for token in re.findall(r"\w+|[<>]", text):
        if token == "<":
            levels.append([])
        elif token == ">":
            parameters = tuple(levels.pop())
            levels[-1][-1] = Type(levels[-1][-1].name, parameters)
        else:
            levels[-1].append(Type("optional_type" if token == "optional" else OPAQUE.get(token, token)))
    return tuple(levels[0])

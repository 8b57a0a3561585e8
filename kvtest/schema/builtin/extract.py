"""Learn a Kubernetes version from a running kube-apiserver and its binary, and write the data file for `catalog`.

    python -m kvtest.schema.builtin.extract KUBECONFIG BIN_DIR [FOLDER]

Each line of the file is a key, a tab and a JSON value, so that a reader parses only the lines that it needs:

    format               the number of this layout; a file without the line has format 1
    version, groups      the /version document; the groups' versions, in discovery order
    resources GV         the resources of an APIResourceList
    kinds GV             the names of its kinds' types
    bootstrap GV NAME    the objects that the server creates by itself
    type NAME            a struct: its OpenAPI keywords and `fields`

A field has its Go type in `go` (`*int32`, `[]core.v1.Container`, `v1.Protocol=string` for a named type), its path of
protobuf numbers in `proto`, `keep` if it is written even when empty, `omitzero`, and the keywords that Go can't tell.
"""

from __future__ import annotations

import argparse
import json
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from kvtest.api.frozen import Json
from kvtest.schema.builtin.catalogs import BUNDLED, FORMAT, learned_folder
from kvtest.schema.builtin.gobinary import GoBinary, GoType
from kvtest.schema.builtin.gotypes import CUSTOM_ENCODINGS, KEYWORDS, short_name

Get = Callable[[str], Json]

_RBAC = "rbac.authorization.k8s.io/v1"
_RBAC_DEFAULTS = "?labelSelector=kubernetes.io/bootstrapping=rbac-defaults"
_BOOTSTRAP = (
    (_RBAC, "clusterroles", _RBAC_DEFAULTS),
    (_RBAC, "clusterrolebindings", _RBAC_DEFAULTS),
    (_RBAC, "roles", _RBAC_DEFAULTS),
    (_RBAC, "rolebindings", _RBAC_DEFAULTS),
    ("scheduling.k8s.io/v1", "priorityclasses", ""),
)


def extract(get: Get, binary: Path, folder: Path | None = None) -> Path:
    """Write the data file of a freshly started server, by default into the user's cache, and return its path.

    `get` takes a path such as `/apis` and returns the JSON there; `binary` is that server's kube-apiserver.
    """
    records = dict(_records(get, binary))
    version = records["version"]
    path = (folder or learned_folder()) / f"{version['major']}.{version['minor'].rstrip('+')}.tsv"
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    lines = [f"{key}\t{json.dumps(value, separators=(',', ':'))}\n" for key, value in records.items()]
    partial.write_text("".join(lines), encoding="ascii")
    return partial.replace(path)


def _records(get: Get, binary: Path) -> Iterator[tuple[str, Any]]:
    groups = {"": ["v1"]}
    for group in get("/apis")["groups"]:
        groups[group["name"]] = [version["version"] for version in group["versions"]]
    yield "format", FORMAT
    yield "version", get("/version")
    yield "groups", groups

    definitions: Json = {}
    for group, versions in groups.items():
        for version in versions:
            api_version, root = (f"{group}/{version}", "apis") if group else (version, "api")
            schemas = get(f"/openapi/v3/{root}/{api_version}")["components"]["schemas"]
            definitions |= {short_name(name): schema for name, schema in schemas.items()}
            yield f"resources {api_version}", get(f"/{root}/{api_version}")["resources"]
            yield f"kinds {api_version}", dict(_kinds(schemas, group, version))

    for api_version, resource, query in _BOOTSTRAP:
        items = get(f"/apis/{api_version}/{resource}{query}")["items"]
        yield f"bootstrap {api_version} {resource}", [_without_server_metadata(item) for item in items]

    structs = {_definition_name(path): go for path, go in GoBinary(binary).named_structs().items()}
    for name, definition in sorted(definitions.items()):
        yield f"type {name}", _struct(name, structs[name], definition)


def _kinds(schemas: Json, group: str, version: str) -> Iterator[tuple[str, str]]:
    """The kinds that a group-version's document defines. Those of other groups, such as Scale, are fully qualified."""
    for name, schema in sorted(schemas.items()):
        listed = schema.get("x-kubernetes-group-version-kind", [])
        own = [entry for entry in listed if (entry["group"], entry["version"]) == (group, version)]
        for entry in own:
            yield entry["kind"], short_name(name)
        if listed and not own:
            yield f"{listed[0]['group']}/{listed[0]['version']}/{listed[0]['kind']}".lstrip("/"), short_name(name)


def _without_server_metadata(item: Json) -> Json:
    kept = ("name", "namespace", "labels", "annotations")
    return item | {"metadata": {key: value for key, value in item["metadata"].items() if key in kept}}


def _definition_name(go_path: str) -> str:
    domain, _, rest = go_path.partition("/")
    return short_name(".".join([*reversed(domain.split(".")), *rest.split("/")]))


def _struct(name: str, go: GoType, definition: Json) -> Json:
    record = _keywords(definition)
    if name.rpartition(".")[2] in CUSTOM_ENCODINGS and "properties" not in definition:
        return record | {key: definition[key] for key in ("type", "format", "oneOf") if key in definition}
    properties = definition.get("properties", {})
    fields = {key: field | _keywords(properties.get(key, {})) for key, field in _fields(go, ())}
    return record | {"fields": fields}


def _fields(go: GoType, numbers: tuple[int, ...]) -> Iterator[tuple[str, Json]]:
    """The fields of a struct as JSON sees them, with embedded structs flattened."""
    for field in go.fields:
        key, *options = field.tags.get("json", "").split(",")
        proto = (*numbers, int(field.tags["protobuf"].split(",")[1])) if "," in field.tags.get("protobuf", "") else ()
        if field.embedded and not key:
            for inner_key, inner in _fields(field.type, proto):
                yield inner_key, inner if proto else {k: v for k, v in inner.items() if k != "proto"}
        elif key != "-" and field.name[0].isupper():
            record: Json = {"go": _expression(field.type)}
            if proto:
                record["proto"] = proto
            if "omitzero" in options:
                record["omitzero"] = 1
            elif "omitempty" not in options:
                record["keep"] = 1
            yield key or field.name, record


def _expression(go: GoType) -> str:
    if go.kind == "struct":
        return _definition_name(f"{go.package}.{go.name.partition('.')[2]}")
    prefix = {"pointer": "*", "slice": "[]", "map": "map[string]"}.get(go.kind)
    plain = prefix + _expression(go.element) if prefix else go.kind
    return f"{go.name}={plain}" if go.is_named and go.name != plain else plain


def _keywords(schema: Json) -> Json:
    kept = {short: schema[keyword] for short, keyword in KEYWORDS.items() if keyword in schema}
    if "default" in kept and not kept["default"] and isinstance(kept["default"], dict):
        del kept["default"]  # every struct that isn't a pointer has this one
    if "enum" in schema.get("items", {}):
        kept["itemsEnum"] = schema["items"]["enum"]
    return kept


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the data file for one Kubernetes version.")
    parser.add_argument("kubeconfig", help="reaches a freshly started server")
    parser.add_argument("binaries", type=Path, help="the folder that holds its kube-apiserver and a kubectl")
    parser.add_argument("folder", type=Path, nargs="?", default=BUNDLED, help="default: the bundled data")
    arguments = parser.parse_args()

    def get(path: str) -> Json:
        command = [arguments.binaries / "kubectl", "--kubeconfig", arguments.kubeconfig, "get", "--raw", path]
        return dict(json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout))

    print(extract(get, arguments.binaries / "kube-apiserver", arguments.folder))


if __name__ == "__main__":
    main()

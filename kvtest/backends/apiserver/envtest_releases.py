"""Gets etcd, kube-apiserver and kubectl from the archives that controller-tools publishes for envtest.

Their index is YAML: `releases` maps a version (`v1.34.1`) to its archives by name
(`envtest-v1.34.1-linux-amd64.tar.gz`), each with its address in `selfLink` and its SHA-512 in `hash`.
An archive is opened only once its checksum matches, and no path in it decides where a file is written.
"""

from __future__ import annotations

import hashlib
import platform
import re
import shutil
import tarfile
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.request import urlopen

import yaml

from kvtest.api.errors import UsageError

INDEX = "https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml"
_PROGRAMS = ("etcd", "kube-apiserver", "kubectl")
_GO_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
_SILENT_SECONDS = 60

Archives = dict[str, tuple[str, str]]
"""The address and checksum of each of a release's archives, by name."""


def fetch(index: str, k8s: str, scratch: Path, programs: Path) -> None:
    """Puts the programs of that version's newest patch release in the folder `programs`."""
    releases = _releases(index, _save(index, scratch / "index.yaml"))
    address, checksum = _for_this_platform(releases, _newest(releases, k8s))
    archive = _save(address, scratch / "archive.tar.gz")
    with archive.open("rb") as file:
        found = hashlib.file_digest(file, "sha512").hexdigest()
    if found != checksum.lower():
        raise UsageError(
            f"{address} does not match its checksum, so nothing was installed: "
            f"the index gives the SHA-512 {checksum}, and the download has {found}"
        )
    try:
        _unpack(archive, programs)
    except (tarfile.TarError, EOFError) as error:
        raise UsageError(f"{address} is not a whole .tar.gz archive: {error}") from None
    if missing := [name for name in _PROGRAMS if not (programs / name).exists()]:
        raise UsageError(f"{address} has no {' and no '.join(missing)}")


def _save(address: str, path: Path) -> Path:
    try:
        with urlopen(address, timeout=_SILENT_SECONDS) as response, path.open("wb") as file:
            shutil.copyfileobj(response, file)
    except (OSError, HTTPException, ValueError) as error:
        raise UsageError(f"could not download {address}: {error}") from None
    return path


def _releases(index: str, path: Path) -> dict[str, Archives]:
    try:
        listed = yaml.safe_load(path.read_bytes())["releases"]
        return {
            str(release): {str(name): (str(each["selfLink"]), str(each["hash"])) for name, each in archives.items()}
            for release, archives in listed.items()
        }
    except (yaml.YAMLError, AttributeError, KeyError, TypeError):
        raise UsageError(
            f"{index} is not an index of envtest's releases, which gives a `selfLink` and a `hash` for each archive"
        ) from None


def _newest(releases: dict[str, Archives], k8s: str) -> str:
    """Alphas and betas are passed over."""
    matches = filter(None, (re.fullmatch(r"v(\d+)\.(\d+)\.(\d+)", release) for release in releases))
    in_order = sorted(matches, key=lambda match: [int(number) for number in match.groups()])
    newest = {f"{match[1]}.{match[2]}": match[0] for match in in_order}
    if k8s not in newest:
        raise UsageError(f"envtest's index has no Kubernetes {k8s}; it has {', '.join(newest) or 'no release'}")
    return newest[k8s]


def _for_this_platform(releases: dict[str, Archives], release: str) -> tuple[str, str]:
    machine = platform.machine().lower()
    here = f"{platform.system().lower()}-{_GO_ARCHITECTURES.get(machine, machine)}"
    offered = {
        name.removeprefix(f"envtest-{release}-").removesuffix(".tar.gz"): archive
        for name, archive in releases[release].items()
    }
    if here not in offered:
        raise UsageError(
            f"envtest's index has Kubernetes {release} for {', '.join(offered) or 'no platform'}, but not for {here}. "
            "Put kube-apiserver and etcd in a folder, and name it in KUBEBUILDER_ASSETS"
        )
    return offered[here]


def _unpack(archive: Path, programs: Path) -> None:
    with tarfile.open(archive, "r:gz") as members:
        for member in members:
            name = PurePosixPath(member.name).name
            if name in _PROGRAMS and member.isfile() and (content := members.extractfile(member)):
                with (programs / name).open("wb") as file:
                    shutil.copyfileobj(content, file)
                (programs / name).chmod(0o755)

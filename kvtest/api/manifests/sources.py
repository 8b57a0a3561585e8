"""Files, folders and encodings. The same content is parsed once per process, and its objects are frozen and shared."""

from __future__ import annotations

import codecs
import re
import warnings
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from kvtest.api.errors import did_you_mean
from kvtest.api.manifests.documents import Manifest, ManifestError, ManifestWarning, Parsed, parse

MAX_BYTES = 32 * 2**20

_SUFFIXES = (".yaml", ".yml", ".json")
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def files_in(path: Path) -> list[Path]:
    """A folder's manifests by name, without those of its subfolders; or the file itself."""
    if not path.is_dir():
        return [path]
    entries = sorted(path.iterdir(), key=lambda entry: entry.name)
    if files := [entry for entry in entries if entry.suffix.lower() in _SUFFIXES and not entry.is_dir()]:
        return files
    folders = ", ".join(entry.name for entry in entries if entry.is_dir())
    hint = f" Subfolders are not read, so name them: {folders}." if folders else ""
    raise ManifestError(f"{path}: this folder has no .yaml, .yml or .json file.{hint}")


def read_file(path: Path) -> list[Manifest]:
    try:
        with path.open("rb") as stream:
            return read_bytes(stream, str(path))
    except FileNotFoundError:
        hint = did_you_mean(path.name, (sibling.name for sibling in path.parent.glob("*")))
        raise ManifestError(f"{path}: no such file or folder.{hint}") from None
    except OSError as error:
        raise ManifestError(f"{path}: {error.strerror}") from None


def read_bytes(stream: BinaryIO, source: str) -> list[Manifest]:
    return _read(stream.read(MAX_BYTES + 1), source)


def read_text(text: str, source: str = "<text>") -> list[Manifest]:
    return _read(text.encode(errors="surrogatepass"), source)


def _read(content: bytes, source: str) -> list[Manifest]:
    if len(content) > MAX_BYTES:
        raise ManifestError(f"{source}: larger than {MAX_BYTES >> 20} MiB, which is the limit for one file")
    parsed = _parse(content, source)
    for warning in parsed.warnings:
        warnings.warn(warning, ManifestWarning, stacklevel=1)
    return list(parsed.manifests)


@lru_cache(maxsize=512)
def _parse(content: bytes, source: str) -> Parsed:
    text = _decode(content, source).replace("\r\n", "\n").replace("\r", "\n")
    text = re.sub("(?m)^\ufeff+", "", text)  # files that were joined keep a byte order mark each
    return parse(text.removesuffix("\n") + "\n", source)


def _decode(content: bytes, source: str) -> str:
    encoding = next((name for mark, name in _MARKS.items() if content.startswith(mark)), "utf-8")
    if encoding == "utf-8" and b"\0" in content[:4]:
        raise ManifestError(f"{source}:1: this is binary, or UTF-16 without a byte order mark; save it as UTF-8")
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        problem = f"the byte {content[error.start]:#04x} is not valid {encoding.upper()}"
        raise ManifestError(f"{source}:{line}: {problem}; save the file as UTF-8") from None

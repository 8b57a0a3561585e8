"""Manifests as people keep them, read as kubectl reads them."""

from kvtest.api.manifests.documents import Manifest, ManifestError, ManifestWarning
from kvtest.api.manifests.sources import files_in, read_bytes, read_file, read_text
from kvtest.api.manifests.yaml_dialect import YamlError, parse_yaml

__all__ = [
    "Manifest",
    "ManifestError",
    "ManifestWarning",
    "YamlError",
    "files_in",
    "parse_yaml",
    "read_bytes",
    "read_file",
    "read_text",
]

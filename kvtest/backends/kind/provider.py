"""Makes one kind cluster for each version, once for a whole run. Workers find it by its name.

A run deletes a cluster only if that very run made it.
"""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Collection
from contextlib import ExitStack, chdir, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from kvtest.api.errors import ApiError, UsageError
from kvtest.backends.kind import kubevirt, preflight, releases
from kvtest.backends.kubeconfig.backend import open_guest
from kvtest.backends.kubeconfig.site import Site
from kvtest.backends.provider import Provider, Settings
from kvtest.cluster.backend import Backend

# KubeVirt's own pods stay on the control plane, so draining a worker spares them. A migration needs two workers.
_NODES = [{"role": "control-plane"}, {"role": "worker"}, {"role": "worker"}]


class KindProvider(Provider):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._chosen = settings.kind
        self._home = user_cache_path("kvtest") / "kind"
        self._sites: dict[str, Site] = {}
        self._cleanup = ExitStack()

    def prepare(self) -> None:
        if self.settings.simulate_nodes:
            raise UsageError("kind has real nodes, so --kvtest-simulate-nodes does not apply")
        plans = [
            (k8s, self._chosen.image or releases.node_image(k8s), releases.kubevirt_for(k8s, self._chosen.kubevirt))
            for k8s in self.settings.versions
        ]
        kind = preflight.check(self._chosen.program)
        for k8s, image, release in plans:
            try:
                self._provide(kind, k8s, image, release)
            except subprocess.CalledProcessError as error:
                raise UsageError(f"`kind {' '.join(error.cmd[1:3])}` failed, as it says above") from None

    def open(self, k8s: str, needs: Collection[str] = ()) -> Backend:
        site, record = self._site(k8s), self._folder(k8s) / "made"
        is_ours = record.exists() and record.read_text() == site.uid
        settings = replace(self.settings, whole_cluster=self.settings.whole_cluster or is_ours)
        return open_guest(site, "kind", settings, needs)

    def save_evidence(self, k8s: str, test: str) -> str:
        folder = self._chosen.logs / re.sub(r"[^A-Za-z0-9_-]+", "-", test).strip("-")[-200:]
        kubevirt.save_logs(self._site(k8s), folder)
        return f"KubeVirt's logs are in {folder}"

    def close(self) -> None:
        self._cleanup.close()

    def _provide(self, kind: Path, k8s: str, image: str, release: str) -> None:
        name, folder = self._name(k8s), self._folder(k8s)
        source = self._chosen.manifest or releases.operator_manifest(release)
        manifest = None
        if name in subprocess.check_output([kind, "get", "clusters"], text=True).splitlines():
            _say(f"reusing the kind cluster {name}")
            folder.mkdir(parents=True, exist_ok=True)
            export = [str(kind), "export", "kubeconfig", f"--name={name}", f"--kubeconfig={folder / 'kubeconfig'}"]
            subprocess.run(export, check=True)
        else:
            manifest = kubevirt.read_manifest(source)  # a wrong release should not cost a cluster's start-up
            self._create(kind, k8s, image)
        site = self._site(k8s)
        if site.k8s != k8s:
            raise UsageError(f"the kind cluster {name} runs Kubernetes {site.k8s}; say so with --kvtest-k8s={site.k8s}")
        try:
            if found := kubevirt.installation(site.admin):
                self._check_release(name, found.raw.get("status", {}).get("targetKubeVirtVersion", release))
            else:
                _say(f"installing KubeVirt {release}")
                kubevirt.install(site.admin, release, manifest or kubevirt.read_manifest(source), _say)
            kubevirt.await_ready(site.admin, _say)
        except (ApiError, UsageError) as error:
            raise UsageError(f"{error}. {self.save_evidence(k8s, name)}") from None

    def _create(self, kind: Path, k8s: str, image: str) -> None:
        from pytest_kind import KindCluster

        folder = self._folder(k8s)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        config = folder / "config.yaml"
        config.write_text(json.dumps({"kind": "Cluster", "apiVersion": "kind.x-k8s.io/v1alpha4", "nodes": _NODES}))
        with chdir(folder):  # it makes a folder of its own in the working one
            cluster = KindCluster(self._name(k8s), folder / "kubeconfig", image=image, kind_path=kind)
        if not self._chosen.keep:
            self._cleanup.callback(_delete, cluster, folder)  # first, since creating may be interrupted
        _say(f"creating the kind cluster {self._name(k8s)}")
        cluster.create(config)
        (folder / "made").write_text(self._site(k8s).uid)

    def _check_release(self, name: str, installed: str) -> None:
        if self._chosen.kubevirt not in ("", installed):
            raise UsageError(
                f"the kind cluster {name} has KubeVirt {installed}, not {self._chosen.kubevirt}; "
                f"run `kind delete cluster --name {name}`, or choose another with --cluster-name"
            )

    def _name(self, k8s: str) -> str:
        if self._chosen.name and not re.fullmatch(r"[a-z0-9][a-z0-9.-]{0,49}", self._chosen.name):
            raise UsageError(f"{self._chosen.name!r} cannot name a kind cluster; use a-z, 0-9, '.' and '-'")
        if self._chosen.name and len(self.settings.versions) == 1:
            return self._chosen.name
        return f"{self._chosen.name or 'kvtest'}-{k8s.replace('.', '-')}"

    def _folder(self, k8s: str) -> Path:
        return self._home / self._name(k8s)

    def _site(self, k8s: str) -> Site:
        if k8s not in self._sites:
            self._sites[k8s] = self._cleanup.enter_context(closing(Site(self._folder(k8s) / "kubeconfig")))
        return self._sites[k8s]


def _delete(cluster: Any, folder: Path) -> None:
    try:
        cluster.delete()
    except subprocess.CalledProcessError:
        _say(f"could not delete the kind cluster {cluster.name}")
    else:
        shutil.rmtree(folder, ignore_errors=True)


def _say(text: str) -> None:
    print(f"kvtest: {text}", file=sys.stderr, flush=True)

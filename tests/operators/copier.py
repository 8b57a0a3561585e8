"""An operator to run as a command: it makes a Secret for each ConfigMap that has the label `copy`.

It has a race: it creates first and records that afterwards, so it may create twice. With `--careful` it looks first.
It uses only the standard library, so that it starts quickly.
"""

import base64
import json
import re
import ssl
import sys
import time
from pathlib import Path
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

KUBECONFIG = Path(sys.argv[1].removeprefix("--kubeconfig="))


def setting(name):
    found = re.search(rf'\b{name}"?: *"?([^\s",]+)', KUBECONFIG.read_text())
    return found and found[1]


ROOT = f"{setting('server')}/api/v1/namespaces/{sys.argv[2]}"
TOKEN = setting("token")
AUTHORITY = base64.b64decode(setting("certificate-authority-data") or "").decode()
TLS = ssl.create_default_context(cafile=setting("certificate-authority"), cadata=AUTHORITY or None)
OPENER = build_opener(ProxyHandler({}), HTTPSHandler(context=TLS))


def call(method, path, body=None):
    form = "application/merge-patch+json" if method == "PATCH" else "application/json"
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": form}
    return OPENER.open(Request(ROOT + path, body and json.dumps(body).encode(), headers, method=method))


def reconcile(original):
    name = original["metadata"]["name"]
    if original["metadata"]["labels"]["copy"] == "done":
        return
    if "--careful" not in sys.argv or not json.load(call("GET", f"/secrets?labelSelector=of={name}"))["items"]:
        call("POST", "/secrets", {"metadata": {"generateName": f"{name}-", "labels": {"of": name}}})
    call("PATCH", f"/configmaps/{name}", {"metadata": {"labels": {"copy": "done"}}})


def list_and_watch(version):
    listed = json.load(call("GET", f"/configmaps?labelSelector=copy&resourceVersion={version}"))
    for original in listed["items"]:
        reconcile(original)
    since = listed["metadata"]["resourceVersion"]
    events = call("GET", f"/configmaps?labelSelector=copy&watch=1&resourceVersion={since}")
    print("watching", flush=True)
    for event in map(json.loads, events):
        print(event["type"], event["object"].get("code", ""), flush=True)
        if event["type"] in ("ADDED", "MODIFIED"):
            reconcile(event["object"])


version = "0"
while True:
    try:
        list_and_watch(version)
    except OSError as error:
        print(error, flush=True)
        if "--exit-on-error" in sys.argv:
            sys.exit(1)
    version = ""
    time.sleep(0.01)

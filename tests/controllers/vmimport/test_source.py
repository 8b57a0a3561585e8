"""The VMImportSource controller."""

import base64

from kvcontrollers.api.forklift import Provider
from kvcontrollers.vmimport import Settings, SourceController
from kvtest.api.core import Secret
from kvtest.tables import ANY, NOW, Case, Table, added, create, fail, refused, status, update
from tests.controllers.vmimport.rows import MANAGED, READY, condition, finding, source

table = Table(SourceController, crds="vm-import", settings=Settings(vddk_image="vddk:8"))


def encoded(**values):
    return {key: value and base64.b64encode(value.encode()).decode() for key, value in values.items()}


NEW = source(None)
OWNED = {"labels": MANAGED, "ownerReferences": [NEW.as_owner().raw]}
DATA = encoded(user="me", password="hunter2-hunter2", insecureSkipVerify="true")
SECRET_NAME = "vmimport-lab-credentials"
HERE = {"type": "openshift", "url": "", "secret": {}}
THERE = {
    "type": "vsphere",
    "url": "https://lab.example.com/sdk",
    "secret": {"name": SECRET_NAME, "namespace": "default"},
    "settings": {"vddkInitImage": "vddk:8"},
}


def secret(data=DATA, metadata=OWNED):
    return Secret(metadata={"name": SECRET_NAME, **metadata}, data=data)


def provider(*findings, name="vmimport-lab", spec=THERE, metadata=OWNED):
    made = Provider(metadata={"name": name, **metadata}, spec=spec)
    made.status.conditions = list(findings)
    return made


def reports(ready, reason, message=ANY):
    return status(NEW, observed_generation=1, conditions=[condition("Ready", ready, reason, message)])


def connected():
    made = source(True, "Connected", "Forklift has loaded the source's inventory")
    made.status.observed_generation = 1
    return made


def changed(**metadata):
    made = source(None)
    made.metadata.raw.update(metadata)
    return made


DESTINATION = provider(name="vmimport-lab-destination", spec=HERE)
WAITING = reports(False, "ConnectionFailed", "waiting for Forklift to connect")
WITH_CA = source(None)
WITH_CA.spec.credentials = {"username": "me", "password": "new", "caCert": "PEM"}
DEFAULTED = THERE | {"settings": THERE["settings"] | {"sdkEndpoint": "vcenter"}}
JUDGED = provider(READY, spec=THERE | {"url": "https://old.example.com"})
JUDGED.status.observed_generation = 1
IN_DEFAULT = ["fake-server"]  # the Provider's spec names the namespace

test_source = table.test(
    Case("wakes itself", when=added(NEW), queues=[NEW]),
    Case("has gone", sync=NEW),
    Case("is being deleted", given=[changed(deletionTimestamp=NOW)]),
    Case(
        "is new",
        given=[NEW],
        writes=[
            create(
                Secret,
                name=SECRET_NAME,
                annotations={"createdForProviderType": "vsphere"},
                type="Opaque",
                data=DATA | {"cacert": None},
                metadata=OWNED,
            ),
            create(Provider, name="vmimport-lab", spec=THERE | {"secret": {"name": SECRET_NAME}}, metadata=OWNED),
            create(Provider, name="vmimport-lab-destination", spec=HERE, metadata=OWNED),
            WAITING,
        ],
        requeue=30,
    ),
    Case(
        "has connected",
        given=[NEW, secret(), provider(READY), DESTINATION],
        writes=[reports(True, "Connected")],
        requeue=600,
        needs=IN_DEFAULT,
    ),
    Case("is as it was", given=[connected(), secret(), provider(READY), DESTINATION], requeue=600, needs=IN_DEFAULT),
    Case(
        "cannot connect",
        given=[
            NEW,
            secret(),
            provider(finding("A", message="a"), finding("B", "Warn"), finding("C", "Error", "c")),
            DESTINATION,
        ],
        writes=[reports(False, "ConnectionFailed", "A: a; C: c")],
        requeue=30,
        needs=IN_DEFAULT,
    ),
    Case(
        "has new credentials and a new URL",
        given=[WITH_CA, secret(), provider(spec=THERE | {"url": "https://old.example.com"}), DESTINATION],
        writes=[
            update(secret(), data=encoded(password="new", cacert="PEM", insecureSkipVerify=None)),
            update(provider(), spec={"url": THERE["url"]}),
            WAITING,
        ],
        requeue=30,
        needs=IN_DEFAULT,
    ),
    Case(
        "brings back no password that only its cache has",
        cached=[NEW],
        live=[WITH_CA, secret(encoded(user="me", password="new", cacert="PEM"))],
        error="the cache is behind",
        needs=IN_DEFAULT,
    ),
    Case(
        "looks again soon if Forklift has yet to judge a change",
        given=[connected(), secret(), JUDGED, DESTINATION],
        writes=[update(provider(), spec={"url": THERE["url"]})],
        requeue=30,
        needs=IN_DEFAULT,
    ),
    Case(
        "leaves alone what webhooks have added or dropped",
        given=[
            WITH_CA,
            secret(encoded(user="me", password="new", cacert="PEM", insecureSkipVerify="false", url="theirs")),
            provider(READY, spec=DEFAULTED),
            provider(name=DESTINATION.name, spec={"type": "openshift", "secret": {}}),
        ],
        writes=[reports(True, "Connected")],
        requeue=600,
        needs=IN_DEFAULT,
    ),
    Case(
        "keeps those additions when it mends its own fields",
        given=[
            NEW,
            secret(DATA | encoded(insecureSkipVerify="false", url="theirs")),
            provider(spec=THERE | {"settings": {"vddkInitImage": "vddk:7", "sdkEndpoint": "esxi"}}),
            provider(name=DESTINATION.name, spec=HERE | {"url": "https://elsewhere.example.com"}),
        ],
        writes=[
            update(secret(), data=DATA | encoded(url="theirs")),
            update(provider(), spec={"settings": {"vddkInitImage": "vddk:8", "sdkEndpoint": "esxi"}}),
            update(DESTINATION, spec={"url": ""}),
            WAITING,
        ],
        requeue=30,
        needs=IN_DEFAULT,
    ),
    Case(
        "takes over the Secret of an earlier source of its name",
        given=[NEW, secret(metadata=OWNED | {"ownerReferences": [changed(uid="earlier").as_owner().raw]})],
        writes=[
            update(secret(), owner_references=OWNED["ownerReferences"]),
            create(Provider),
            create(Provider),
            WAITING,
        ],
        requeue=30,
    ),
    Case(
        "leaves a foreign Secret alone",
        given=[NEW, secret(metadata={})],
        writes=[reports(False, "CredentialsMissing")],
        requeue=30,
    ),
    Case(
        "leaves a foreign Provider alone",
        given=[NEW, secret(), provider(READY, spec=HERE, metadata={})],
        writes=[reports(False, "ConnectionFailed")],
        requeue=30,
        check=lambda outcome: "vmimport-lab exists" in outcome.cluster.get(NEW).status.condition("Ready").message,
    ),
    Case(
        "loses the race for its Secret",
        given=[NEW, secret(metadata={})],
        faults=[fail("get", Secret, code=404)],
        writes=[refused(create(Secret), 409), reports(False, "CredentialsMissing")],
        requeue=30,
    ),
)

test_without_vddk = Table(SourceController, crds="vm-import", settings=Settings()).test(
    Case("nothing is made", given=[NEW], writes=[reports(False, "VDDKNotConfigured")], requeue=30)
)


test_refusals = table.test(
    Case(
        "a child that the server finds invalid is reported",
        given=[NEW],
        faults=[fail("create", Secret, code=422)],
        writes=[reports(False, "ConnectionFailed", "injected fault")],
        error=True,
    )
)

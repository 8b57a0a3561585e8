"""What the stand-ins make of their flags. Nothing here listens."""

import pytest
import trustme

from kvtest.api.errors import UsageError
from kvtest.cli.stand_ins import etcd
from kvtest.cli.stand_ins.apiserver_flags import read_flags
from kvtest.cli.stand_ins.command_line import CommandLine
from tests.cli.envtest_pair import envtest_flags


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return envtest_flags(tmp_path_factory.mktemp("certs"), 6443, "http://127.0.0.1:2379", trustme.CA())


def reported(flags):
    said = []
    read_flags(CommandLine(flags), said.append)
    return said


def test_flags_that_change_no_answer_are_not_reported(usual):
    harmless = ["-v", "5", "--watch-cache=false", "--insecure-port=0", "--feature-gates=", "--profiling", ""]
    assert reported([*usual, *harmless, "--enable-admission-plugins=ValidatingAdmissionWebhook"]) == []


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--runtime-config=api/all=true", "--runtime-config=api/all=true is ignored"),
        ("--audit_log_path=-", "--audit-log-path=- is ignored"),
        ("--enable-admission-plugins=AlwaysPullImages", "the admission plugin AlwaysPullImages does not run"),
        ("--authorization-mode=Node", "--authorization-mode=Node is ignored"),
        ("--allow-privileged=false", "privileged containers are allowed"),
        ("--insecure-port=8080", "only HTTPS is served"),
        ("--service-cluster-ip-range=10.1.0.0/24,fd00::/108", "one IPv4 range, and uses 10.1.0.0/24"),
    ],
)
def test_a_flag_that_is_not_modelled_is_reported(usual, flag, words):
    [said] = reported([*usual, flag])
    assert words in said


def test_the_service_account_plugin_is_missed_unless_it_is_disabled(usual):
    [said] = reported([flag for flag in usual if "ServiceAccount" not in flag])
    assert said == "the admission plugin ServiceAccount does not run: kvtest does not model it"


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        *((f"--bind-address={host}", "keeps to loopback") for host in ("0.0.0.0", "::", "192.0.2.1", "example.com")),
        ("--secure-port=70000", "needs a port from 1 to 65535"),
        ("--cert-dir=/nowhere", "cannot read the serving certificate /nowhere/apiserver.crt"),
        ("--cert-dir=", "give --cert-dir"),
        (f"--client-ca-file={__file__}", "cannot read the clients' certificate authority"),
        (f"--token-auth-file={__file__}", "must be token,user,uid"),
        ("--anonymous-auth=perhaps", "is true or false"),
        ("--authorization-mode=RBCA", "Did you mean 'RBAC'"),
        ("--disable-admission-plugins=Priorty", "Did you mean 'Priority'"),
        ("--enable-admission-plugins=ServiceAccount", "both enabled and disabled"),
        ("--service-cluster-ip-range=10.0.0.0/31", "needs 8 addresses or more"),
        ("--service-cluster-ip-range=ten", "such as 10.0.0.0/24"),
        ("stray", "'stray' is not a flag"),
    ],
)
def test_a_bad_flag_is_refused(usual, flag, words):
    with pytest.raises(UsageError, match=words):
        reported([*usual, flag])


@pytest.mark.parametrize(
    ("urls", "words"),
    [
        ("http://0.0.0.0:2379", "keeps to loopback"),
        ("http://127.0.0.1", "needs a port"),
        ("https://127.0.0.1:2379", "needs one URL"),
        ("", "needs one URL"),
    ],
)
def test_etcd_takes_one_plain_url_on_loopback(urls, words):
    with pytest.raises(UsageError, match=words):
        etcd.address_in(urls.split(), "listen-client-urls")

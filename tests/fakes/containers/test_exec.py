"""Exec and attach through the official client, which needs no socket for them."""

import subprocess

import pytest
from kubernetes import client, config, stream
from kubernetes.client import ApiException

from kvtest import ApiError, ExecResult, UsageError, Webhook


def run(pod, *command, api_client=None, **options):
    call = client.CoreV1Api(api_client).connect_get_namespaced_pod_exec
    options = {"stdout": True, "stderr": True} | options
    return stream.stream(call, pod.name, pod.namespace, command=list(command), **options)


def test_the_handlers_output_comes_back_and_the_call_is_recorded(cluster, kubernetes, pod):
    kubernetes.on_exec(pod, lambda call: " ".join(call.command[1:]))
    before = cluster.clock.now()

    assert run(pod, "echo", "a b", "c") == "a b c"

    [call] = kubernetes.execs
    assert (call.pod.name, call.command, call.by, call.exit_code) == ("db", ["echo", "a b", "c"], "api-client", 0)
    assert "echo 'a b' c" in str(cluster.timeline)
    assert cluster.clock.now() == before


@pytest.mark.parametrize("result", [ExecResult("out", b"err", 3), subprocess.CompletedProcess([], 3, b"out", "err")])
def test_a_fuller_result_has_errors_and_an_exit_code(kubernetes, pod, result):
    kubernetes.on_exec(pod, lambda call: result)
    process = run(pod, "check", _preload_content=False)
    process.run_forever(timeout=5)
    assert (process.read_stdout(), process.read_stderr(), process.returncode) == ("out", "err", 3)


def test_a_handler_converses_line_by_line(cluster, kubernetes, pod):
    def shell(call):
        while (line := call.readline()) not in (b"exit\n", b""):
            call.write(line.upper())
        return "bye\n"

    kubernetes.on_exec(pod, shell)
    process, before = run(pod, "sh", stdin=True, _preload_content=False), cluster.clock.now()
    process.write_stdin("one\ntw")
    assert process.readline_stdout(timeout=60) == "ONE"
    assert not process.readline_stdout(timeout=60)
    assert (cluster.clock.now() - before).total_seconds() == pytest.approx(60, abs=1)
    process.write_stdin("o\nexit\n")
    process.run_forever()
    assert (process.read_stdout(), process.returncode) == ("TWO\nbye\n", 0)


def test_hanging_up_ends_the_input(kubernetes, pod):
    copied = []
    kubernetes.on_exec(pod, lambda call: copied.append(call.stdin))
    process = run(pod, "tar", "xf", "-", stdin=True, _preload_content=False)
    process.write_stdin(b"\xff" * 100_000)
    assert not copied
    process.close()
    assert copied == [b"\xff" * 100_000] == [kubernetes.execs[0].stdin]


def test_a_command_is_killed_with_its_container(kubernetes, pod):
    kubernetes.on_exec(pod, lambda call: call.stdin)
    kubernetes.finish(pod, after=30)
    process = run(pod, "cat", stdin=True, _preload_content=False)
    process.run_forever()
    assert process.returncode == 137


def test_attach_has_its_own_handler(kubernetes, pod):
    kubernetes.on_attach(pod, lambda call: "ready")
    attach = client.CoreV1Api().connect_get_namespaced_pod_attach
    assert stream.stream(attach, pod.name, pod.namespace, stdout=True) == "ready"
    with pytest.raises(ApiException, match="on_exec"):
        run(pod, "ls")


def test_an_exec_that_nobody_scripted_shows_the_line_that_would(cluster, pod):
    with pytest.raises(ApiException, match="501"):
        run(pod, "ls")
    line = f"cluster.kubernetes.on_exec(cluster.get('Pod', '{pod.key}'), lambda call: 'the output')"
    [note] = [entry.text for entry in cluster.timeline if "on_exec" in getattr(entry, "text", "")]
    assert line in note
    eval(line)
    assert run(pod, "ls") == "the output"


def test_a_handler_that_raises_fails_the_test(cluster, kubernetes, pod):
    kubernetes.on_exec(pod, lambda call: 7)
    assert run(pod, "ls") == ""
    with pytest.raises(UsageError, match="returned int"):
        cluster.settle()


def test_secrets_in_a_command_are_masked(cluster, kubernetes, pod):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"p": "hunter2-hunter2"}}
    cluster.create(secret)
    kubernetes.on_exec(pod, lambda call: None)
    run(pod, "login", "hunter2-hunter2")
    shown = f"{cluster.timeline} {kubernetes.execs}"
    assert shown.count("login") == 2
    assert "hunter2" not in shown


def test_a_container_that_is_not_running_is_refused(cluster, kubernetes, make):
    kubernetes.keep_pending()
    pod = cluster.wait_for(cluster.create(make.pod()), lambda pod: pod.status.container_statuses)
    with pytest.raises(ApiException, match="container not found"):
        run(pod, "ls")


def test_admission_is_asked_about_a_connect(cluster, kubernetes, pod):
    def no_shells(review):
        if review.object["command"] == ["sh"]:
            raise ApiError("no shells", code=403)

    cluster.backend.fake_server.add_webhook(Webhook("shells.test", "v1", "pods/exec", ("CONNECT",), no_shells))
    kubernetes.on_exec(pod, lambda call: "ok")
    assert run(pod, "ls") == "ok"
    with pytest.raises(ApiException, match="no shells"):
        run(pod, "sh")


def test_over_https(cluster, kubernetes, pod):
    kubernetes.on_exec(pod, lambda call: "x" * 3_000_000)
    with config.new_client_from_config(str(cluster.kubeconfig)) as api_client:
        process = run(pod, "cat", api_client=api_client, _preload_content=False)
    process.run_forever()
    process.close()
    process.sock.shutdown()  # the client leaves its socket open if the server was the first to close
    assert process.read_all() == "x" * 3_000_000

import signal
import socket

import httpx
import psutil
import pytest

from tests.farm import Commands
from tests.services import is_dead, wait_until


@pytest.fixture
def commands(sqlite_url):
    with Commands(sqlite_url, SOLVEFARM_MODULES="tests.toy") as commands:
        yield commands


def test_only_loopback_is_served_without_a_token(in_process):
    for host in ("0.0.0.0", "::", "", "192.0.2.1", "head.example"):
        done = in_process("serve", "--host", host)
        assert done.code == 2 and "SOLVEFARM_TOKEN" in done.err


def test_a_port_that_is_taken_is_named(in_process):
    with socket.create_server(("127.0.0.1", 0)) as other:
        done = in_process("serve", "--port", other.getsockname()[1])
    assert done.code == 1 and "in use; choose with --host and --port" in done.err


def test_its_own_worker_is_replaced_if_it_dies_and_ends_with_a_killed_server(commands, serve):
    server, address = serve(commands, "--workers", 1)
    wait_until(psutil.Process(server.pid).children, "the server's worker")
    psutil.Process(server.pid).children()[0].kill()
    with httpx.Client(base_url=address, trust_env=False) as client:
        client.post("/api/jobs", json={"problem": "toy", "inputs": {"size": 5}})
        wait_until(lambda: client.get("/api/jobs/1").json()["verdict"], "an answer", seconds=600)
    family = psutil.Process(server.pid).children(recursive=True)
    assert len(family) == 2
    server.kill()
    wait_until(lambda: all(map(is_dead, family)), "the worker to end")
    assert commands.json("status")[0]["workers"] == []


@pytest.mark.parametrize(("number", "code"), [(signal.SIGTERM, 0), (signal.SIGINT, 130)])
def test_it_answers_while_its_worker_starts_and_then_stops_cleanly(commands, serve, number, code):
    server, address = serve(commands, "--workers", 1)
    assert httpx.get(f"{address}/healthz", trust_env=False).status_code == 200
    family = psutil.Process(server.pid).children(recursive=True)
    server.signal_all(number)
    assert server.wait(60) == code
    assert family and all(map(is_dead, family)) and "Traceback" not in server.log

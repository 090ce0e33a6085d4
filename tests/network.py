"""Separate hosts on one machine: network namespaces joined by a bridge. Needs root."""

import ctypes
import os
import secrets
import subprocess
from pathlib import Path

CLONE_NEWNET = 0x40000000


def ip(*words):
    subprocess.run(["ip", *words], check=True, capture_output=True)


class Network:
    """While it is open, this thread and all that it starts live on the host at `HEAD`."""

    HEAD = "10.77.0.1"

    def __enter__(self):
        self._names = []
        self._home = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
        with Path("/run/netns", self._new_namespace()).open() as head:
            self._enter(head.fileno())
        ip("link", "add", "switch", "type", "bridge")
        ip("address", "add", f"{self.HEAD}/24", "dev", "switch")
        # A bridge otherwise borrows the address of a port, and loses it when that port is cut.
        ip("link", "set", "switch", "address", "02:00:00:00:00:01", "up")
        return self

    def __exit__(self, *_):
        self._enter(self._home)
        os.close(self._home)
        for name in self._names:
            ip("netns", "delete", name)

    def add_host(self):
        name = self._new_namespace()
        ip("link", "add", name, "type", "veth", "peer", "name", "eth0", "netns", name)
        ip("link", "set", name, "master", "switch", "up")
        ip("-n", name, "address", "add", f"10.77.0.{len(self._names)}/24", "dev", "eth0")
        ip("-n", name, "link", "set", "eth0", "up")
        return name

    def prefix(self, host):
        """Words that run a command on this host."""
        return ["ip", "netns", "exec", host]

    def cut(self, host):
        """Its packets vanish, with no error at either end."""
        ip("link", "set", host, "nomaster")

    def mend(self, host):
        ip("link", "set", host, "master", "switch")

    def _new_namespace(self):
        name = f"farm{secrets.token_hex(4)}"
        ip("netns", "add", name)
        self._names.append(name)
        ip("-n", name, "link", "set", "lo", "up")
        return name

    def _enter(self, namespace):
        if ctypes.CDLL(None, use_errno=True).setns(namespace, CLONE_NEWNET):
            raise OSError(ctypes.get_errno(), "setns")

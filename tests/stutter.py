"""Named in SOLVEFARM_MODULES, this makes a process put every message into Redis twice."""

from kombu.transport.redis import Channel

_put_once = Channel._put


def _put_twice(*arguments, **options):
    _put_once(*arguments, **options)
    _put_once(*arguments, **options)


Channel._put = _put_twice

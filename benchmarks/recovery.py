"""Times how soon work is running again after its worker is killed, frozen or cut off.

python -m benchmarks.recovery

Needs root, redis-server and PostgreSQL.
"""

import signal
import sys
import time

from benchmarks.targets import Targets
from tests.network import Network
from tests.rig import Rig
from tests.services import PostgresServer, RedisServer, wait_until

HOLDER = "SELECT pid FROM units WHERE job_id = :job AND pid IS NOT NULL"


def main():
    targets = Targets()
    with (
        Network() as network,
        RedisServer(host=network.HEAD) as broker,
        PostgresServer(host=network.HEAD) as database,
        Rig(database.new_database(), broker.url) as rig,
    ):
        host = network.add_host()
        faults = {
            "killed": lambda worker: worker.kill_all(),
            "frozen": lambda worker: worker.signal_all(signal.SIGSTOP),
            "cut off": lambda worker: network.cut(host),
        }
        for name, strike in faults.items():
            victim = rig.toy_worker(prefix=network.prefix(host))
            job, holder = rig.stall(at=0)
            survivor = rig.toy_worker()
            strike(victim)
            struck = time.monotonic()
            wait_until(lambda j=job, h=holder: set(rig.sql(HOLDER, job=j)) - {(h,)}, "a new claim")
            seconds = time.monotonic() - struck
            targets.at_most(f"Running again after its worker was {name}", seconds, 30, "{:.1f} s")
            rig.farm.cancel(job)
            victim.kill_all()
            survivor.kill_all()
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())

#!/opt/solvefarm/bin/python
"""The image's `solvefarm` command: the usual one, with REDIS_PASSWORD put into the broker's URL.

Compose cannot percent-encode, so a password holding `@`, `/` or `#` would break a URL that it
wrote. This is the command and not only the entry point because `docker compose exec` and health
checks skip entry points. PostgreSQL needs no such help: its client reads PGPASSWORD.
"""

import os
import sys
from urllib.parse import quote


def main() -> None:
    password = os.environ.pop("REDIS_PASSWORD", "")
    broker = os.environ.get("SOLVEFARM_BROKER", "")
    if password and "@" not in broker:
        credentials = f"://:{quote(password, safe='')}@"
        os.environ["SOLVEFARM_BROKER"] = broker.replace("://", credentials, 1)
    os.execv(sys.executable, [sys.executable, "-m", "solvefarm", *sys.argv[1:]])


if __name__ == "__main__":
    main()

"""Runs these tests in a network namespace that has only loopback. Arguments go to pytest."""

import os
import sys

namespace = ["unshare", "--map-root-user", "--net"]
loopback = ["sh", "-c", 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"', "sh"]
pytest = [sys.executable, "-m", "pytest", "-o", "addopts=", "-o", "testpaths=tests/clients"]
os.execvp("unshare", [*namespace, *loopback, *pytest, *sys.argv[1:]])

"""Starts a student's process, or the prepared one that forks them."""

import gc
import json
import sys

from .lazy_numpy import defer_slow_submodules

gc.disable()  # collecting garbage in the middle of imports finds none
defer_slow_submodules()

from .serve import Server, main  # noqa: E402

orders = json.loads(sys.argv.pop())
server = Server()  # before any fork, so that IPython starts once for the whole class
if "modules" in orders:
    from . import forking

    forking.prepare(orders["modules"], orders["preload"])
    forking.fork_for_each_request(orders["scratch_bytes"])
gc.freeze()
gc.enable()
main(server, orders["limits"])

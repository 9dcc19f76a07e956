"""The steps' scripts, answered by one process that has loaded the libraries and forks for each.

On tiny studies, starting Python is most of a Nextflow task. A task still has its own process,
folder, arguments and streams. tests/pipeline/test_example.py runs the real scripts.
"""

import atexit
import json
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import threading
import traceback
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from regunits import steps

STEPS = [module.name for module in pkgutil.iter_modules(steps.__path__)]
SCRIPT = """#!{python} -IS
import json, os, socket, sys
server = socket.socket(socket.AF_UNIX)
server.connect({socket!r})
socket.send_fds(server, [b"."], [1, 2])
step = os.path.basename(sys.argv[0]).removesuffix(".py")
server.sendall(json.dumps([os.getcwd(), step, *sys.argv[1:]]).encode() + b"\\n")
sys.exit(int(server.recv(9) or 1))
"""


@cache
def scripts():
    """A folder to put first on PATH. Its server ends with this process."""
    folder = TemporaryDirectory()
    script = Path(folder.name, "script")
    script.write_text(SCRIPT.format(python=sys.executable, socket=f"{folder.name}/socket"))
    script.chmod(0o755)
    for step in STEPS:
        script.with_name(f"{step}.py").symlink_to(script)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder.name}/socket")
        listener.listen()
        server = subprocess.Popen(
            [sys.executable, __file__, str(listener.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
    atexit.register(folder.cleanup)
    atexit.register(server.communicate)
    return folder.name


def _serve(listener):
    import gc

    from numba.core.registry import cpu_target

    from regunits.plan.build import PLANNERS

    for module in [*(f"steps.{s}" for s in STEPS), *(f"plan.{p}" for p in PLANNERS), "cli.step"]:
        import_module(f"regunits.{module}")
    cpu_target.target_context.refresh()
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    threading.Thread(target=lambda: (os.read(0, 1), os._exit(0))).start()
    while True:
        with listener.accept()[0] as client:
            if not os.fork():
                _answer(client)


def _answer(client):
    from regunits.cli.main import main

    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for theirs, ours in zip(socket.recv_fds(client, 1, 2)[1], (1, 2), strict=True):
        os.dup2(theirs, ours)
    folder, *words = json.loads(client.makefile().readline())
    os.chdir(folder)
    code = 0
    try:
        main(words)
    except SystemExit as stop:
        code = stop.code
    except Exception:
        traceback.print_exc()
        code = 1
    sys.stdout.flush()
    client.sendall(str(code).encode())
    os._exit(0)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))

"""Starts `pdlab` from a process that has imported the large libraries already. Linux only.

Those imports take seconds, and the tests start the command some two hundred times. It still gets
a process of its own, with the caller's arguments, folder, environment and streams, and it imports
pdlab anew. Run as a script, this file is either the warm process or the call to it:

    warm.py serve DESCRIPTOR
    warm.py call SOCKET [ARGUMENT...]
"""

import gc
import json
import os
import runpy
import select
import socket
import sys
from importlib import import_module
from pathlib import Path

LIBRARIES = (
    *("pandas", "scipy.stats", "scipy.optimize", "statsmodels.api", "matplotlib.figure"),
    *("matplotlib.backends.backend_pdf", "matplotlib.backends.backend_svg", "fontTools.subset"),
    *("openpyxl", "docx", "bs4", "joblib"),
)
STREAMS = (0, 1, 2)


def call(path, arguments):
    """Have a command run, and end as it has."""
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(path)
        socket.send_fds(server, [b"!"], STREAMS)
        server.sendall(json.dumps([arguments, str(Path.cwd()), {**os.environ}]).encode())
        server.shutdown(socket.SHUT_WR)
        sys.exit(int(server.recv(8)))


def serve(listener):
    """Take calls until the standard input closes."""
    for name in LIBRARIES:
        import_module(name)
    gc.freeze()
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        caller, _ = listener.accept()
        if os.fork() == 0:
            answer(caller)
        caller.close()


def answer(caller):
    """Run a caller's command in a further process, and tell them its exit status."""
    _, streams, *_ = socket.recv_fds(caller, 1, len(STREAMS))
    arguments, folder, environment = json.load(caller.makefile())
    if command := os.fork():
        _, status = os.waitpid(command, 0)
        caller.sendall(str(os.waitstatus_to_exitcode(status)).encode())
        os._exit(0)
    for theirs, ours in zip(streams, STREAMS, strict=True):
        os.dup2(theirs, ours)
        os.close(theirs)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    runpy.run_module("pdlab", run_name="__main__", alter_sys=True)
    sys.exit()


if __name__ == "__main__":
    if sys.argv[1] == "call":
        call(sys.argv[2], sys.argv[3:])
    serve(socket.socket(fileno=int(sys.argv[2])))

"""Has standby.py run a job's script, and ends as the script does. Usage: SOCKET SCRIPT LOG."""

import json
import os
import signal
import socket
import sys
from contextlib import suppress

address, *words = sys.argv[1:]
connection, is_taken = socket.socket(socket.AF_UNIX), False
with suppress(OSError):
    connection.connect(address)
    socket.send_fds(connection, [b"+"], [0, 1, 2])
    connection.sendall(json.dumps([words, os.getcwd(), dict(os.environ)]).encode() + b"\n")
    is_taken = bool(connection.recv(1))
if not is_taken:  # the standby has died, as any process may when memory runs out
    os.execv(sys.executable, [sys.executable, "-P", *words])

signal.signal(signal.SIGINT, signal.SIG_IGN)  # the job gets Ctrl-C too, and tidies up first
status = connection.recv(1)
os._exit(status[0] if status else 128 + signal.SIGKILL)

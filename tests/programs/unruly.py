"""Answers twice, and then breaks the line protocol. It leaves its and its child's ids in a file."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

fault, record = sys.argv[1], Path(sys.argv[2])
nothing = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
helper = subprocess.Popen(["sleep", "600"], **nothing)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
with record.open("a") as file:
    print(os.getpid(), helper.pid, file=file)


def say(data):
    os.write(1, data)


for number, line in enumerate(sys.stdin.buffer, start=1):
    if number < 3:
        say(line)
    elif fault == "dies":
        sys.exit("it broke \x1b[2J here")
    elif fault == "crashes":
        os.kill(os.getpid(), signal.SIGKILL)
    elif fault == "closes":
        os.close(1)
        time.sleep(600)
    elif fault == "hangs":
        time.sleep(600)
    elif fault == "chatters":
        while True:
            os.write(2, b"still here\n" * 100)
    elif fault == "floods":
        while True:
            say(b"y\n" * 1000)
    elif fault == "endless-line":
        while True:
            say(b"y" * 1000)
    elif fault == "binary":
        say(b"\xff\n")
    elif fault == "random":
        say(b"x%d\n" % os.getpid())
    else:
        say(line)
time.sleep(600 * (fault == "lingers"))

"""Ctrl-C and `kill` end the program at once, and leave no file half written.

A KeyboardInterrupt would wait for the compiler, and libraries swallow it or turn it into errors of their own.
"""

import contextlib
import os
import signal
import socket
import sys
import threading

from interp.output import stop_writing

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_SHOW_CURSOR = b"\x1b[?25h\n"
_CLEAN_UP = "import shutil, sys; [shutil.rmtree(x, True) for x in sys.argv[2:]]; sys.exit(int(sys.argv[1]))"


def exit_on_signals() -> None:
    """With the shell's status for each: 130 for Ctrl-C. Those that are ignored, as under `nohup`, stay so."""
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    # Handlers wait for the main thread to run Python again, but the signal's number is sent here at once.
    signal.set_wakeup_fd(sender.detach())
    for number in _SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    threading.Thread(target=_exit_when_told, args=[receiver], daemon=True).start()


def _exit_when_told(receiver: socket.socket) -> None:
    while (number := receiver.recv(1)[0]) not in _SIGNALS:
        pass
    folders, status = stop_writing(), 128 + number
    with contextlib.suppress(OSError):
        if os.isatty(2):
            os.write(2, _SHOW_CURSOR)
    if folders:
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
        # Only a new program stops the threads that are still writing there. A second Ctrl-C does not reach it.
        os.execv(sys.executable, [sys.executable, "-I", "-S", "-c", _CLEAN_UP, str(status), *map(str, folders)])
    os._exit(status)

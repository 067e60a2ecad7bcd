"""The cublas-lazy command: `enable` and `disable` here, and the rest in the native one."""

from __future__ import annotations

import os
import signal
import sys

from cublas_lazy import _installed


def _environment_at_start() -> dict[bytes, bytes]:
    """Python adds LC_CTYPE in the C locale, which a program under `run` must not inherit."""
    environment = dict(os.environb)
    try:
        with open("/proc/self/environ", "rb") as file:
            entries = [entry.partition(b"=") for entry in file.read().split(b"\0")]
    except OSError:
        return environment
    environment.pop(b"LC_CTYPE", None)
    environment.update({name: value for name, _, value in entries if name == b"LC_CTYPE"})
    return environment


def main() -> None:
    arguments = sys.argv[1:]
    # The native command answers for --help and for wrong usage.
    if arguments in (["enable"], ["disable"]):
        from cublas_lazy import _enable

        sys.exit(_enable.main(arguments[0]))
    if sys.platform == "win32":
        import subprocess

        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([_installed("bin", "cublas-lazy.exe"), *arguments]))
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    command = _installed("bin", "cublas-lazy")
    os.execve(command, [command, *arguments], _environment_at_start())


if __name__ == "__main__":
    main()

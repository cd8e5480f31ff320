"""Starts a script, unless TensorFlow sees other GPUs than it was given: it would use the CPU without a word.

Usage: tensorflow_start.py GPUS --workdir=[FOLDER] SCRIPT [ARGUMENT...]
"""
from __future__ import annotations

import os
import sys


def main() -> None:
    gpus, workdir, *script = sys.argv[1:]
    if int(gpus) > 0:
        import tensorflow_check  # takes seconds
        tensorflow_check.granted(int(gpus))
    os.chdir(workdir.partition("=")[2] or ".")
    # In a new interpreter the script can still configure the GPUs, which TensorFlow allows only at its start.
    os.execv(sys.executable, [sys.executable, "-B", "-u", *script])


if __name__ == "__main__":
    main()

"""Runs a script once for each GPU, with the variables that torch.distributed expects.

torchrun does not reach across the nodes of every cluster. And when a run is stopped, it sends the workers a
second SIGTERM in the middle of their checkpoint, and kills them after 30 seconds whatever the step's grace.
"""
from __future__ import annotations

import argparse
import os
import signal
import socket
import subprocess
import sys
import threading
import time

PATIENCE_SECONDS = 30  # with the other workers, once one has failed


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


def meeting_place(nodes: int) -> dict[str, str]:
    if nodes > 1:
        # Every node has to arrive at the same port without asking.
        step = 16 * int(os.environ["SLURM_JOB_ID"]) + int(os.environ["SLURM_STEP_ID"])
        return {"MASTER_ADDR": os.environ["MOLRUN_HEAD"], "MASTER_PORT": str(20000 + step % 10000)}
    # A container without a network has only loopback, which neither library picks by itself.
    interfaces = {name: os.environ.get(name, "lo") for name in ("NCCL_SOCKET_IFNAME", "GLOO_SOCKET_IFNAME")}
    return {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free_port()), **interfaces}


def variables_of_workers(processes: int, cpus: int, nodes: int) -> list[dict[str, str]]:
    threads = os.environ.get("OMP_NUM_THREADS", "")
    node = int(os.environ["SLURM_PROCID"]) if nodes > 1 else 0
    shared = {
        "PYTHONUNBUFFERED": "1",
        **os.environ,
        **meeting_place(nodes),
        "WORLD_SIZE": str(nodes * processes),
        "LOCAL_WORLD_SIZE": str(processes),
        "GROUP_RANK": str(node),
        "OMP_NUM_THREADS": str(max(1, cpus // processes)) if threads in ("", str(cpus)) else threads,
    }
    return [{**shared, "RANK": str(node * processes + own), "LOCAL_RANK": str(own)} for own in range(processes)]


def first_failure(workers: list[subprocess.Popen[bytes]]) -> int:
    """Waits until one has failed or all have ended, and returns the exit code as a shell would."""
    while True:
        codes = [worker.poll() for worker in workers]
        for code in codes:
            if code:
                return code if code > 0 else 128 - code
        if None not in codes:
            return 0
        time.sleep(0.05)


def end_all(workers: list[subprocess.Popen[bytes]]) -> None:
    """The others would wait for ever on the one that failed."""
    for worker in workers:
        worker.terminate()
    deadline = time.monotonic() + PATIENCE_SECONDS
    for worker in workers:
        try:
            worker.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            worker.kill()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpus", type=int, required=True)
    parser.add_argument("--cpus", type=int, required=True)
    parser.add_argument("--nodes", type=int, required=True, help="srun starts this once on each")
    parser.add_argument("--processes", default="", help="one for each GPU unless given")
    parser.add_argument("--cpu-processes", type=int, default=1, help="that default, without a GPU")
    parser.add_argument("--workdir", default="")
    # argparse would take a -- out of the script's own arguments.
    dashes = sys.argv.index("--")
    options = parser.parse_args(sys.argv[1:dashes])
    if options.gpus > 0:
        import torch_devices  # takes seconds
        torch_devices.granted(options.gpus)
        torch_devices.correct_count(options.gpus)

    # molrun signals each worker itself, and they get their time to write a checkpoint.
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())

    processes = int(options.processes or options.gpus or options.cpu_processes)
    command = [sys.executable, "-B", *sys.argv[dashes + 1:]]
    workers = [subprocess.Popen(command, cwd=options.workdir or None, env=variables)
               for variables in variables_of_workers(processes, options.cpus, options.nodes)
               if not stopping.is_set()]
    code = first_failure(workers)
    if not stopping.is_set():
        end_all(workers)
    for worker in workers:
        worker.wait()
    return code


if __name__ == "__main__":
    sys.exit(main())

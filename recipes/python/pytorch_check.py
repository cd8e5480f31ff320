"""One process's part of pytorch-check: it tests its own device, and then all of them test an all-reduce."""
from __future__ import annotations

import argparse
import datetime
import os
import re
import time
from pathlib import Path

import torch
import torch.distributed as dist

import checking
import torch_devices

REDUCED_NUMBERS = 1 << 24
REDUCTIONS = 5


def multiply(device: torch.device, size: int) -> tuple[float, float]:
    """The error against double precision on the CPU, and the TFLOP/s."""
    torch.backends.cuda.matmul.allow_tf32 = False
    left, right = torch.randn(size, size), torch.randn(size, size)
    a, b = left.to(device), right.to(device)
    product = a @ b
    checking.require_on(str(device), str(product.device))
    rows = slice(None, None, size // checking.CHECKED_ROWS)
    expected = left[rows].double() @ right.double()
    error = float((product[rows].cpu() - expected).abs().max() / expected.abs().max())
    seconds = checking.seconds_per_call(lambda: torch.mm(a, b, out=product),
                                        lambda: torch_devices.wait_for([device]))
    return error, 2 * size**3 / seconds / 1e12


def train(device: torch.device) -> tuple[float, float]:
    """The first and the last loss of a small network that learns a random function."""
    inputs = torch.randn(512, 16).to(device)
    targets = torch.tanh(inputs @ torch.randn(16, 1).to(device))
    network = torch.nn.Sequential(torch.nn.Linear(16, 64), torch.nn.ReLU(), torch.nn.Linear(64, 1)).to(device)
    optimiser = torch.optim.SGD(network.parameters(), lr=0.05)
    losses = []
    for _ in range(checking.TRAINING_STEPS):
        optimiser.zero_grad()
        loss = torch.nn.functional.mse_loss(network(inputs), targets)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    checking.require_on(str(device), str(loss.device))
    return losses[0], losses[-1]


def all_reduce(device: torch.device) -> float:
    """The shortest time of a sum over all processes. Each must make equally many, so the count is fixed."""
    processes = dist.get_world_size()
    times = []
    for _ in range(REDUCTIONS):
        numbers = torch.full((REDUCED_NUMBERS,), dist.get_rank() + 1.0, device=device)
        torch_devices.wait_for([device])
        start = time.perf_counter()
        dist.all_reduce(numbers)
        torch_devices.wait_for([device])
        times.append(time.perf_counter() - start)
        if not bool((numbers == processes * (processes + 1) / 2).all()):
            checking.fail(f"the all-reduce over {processes} processes gave a wrong sum on {device}")
    return min(times)


def bus_bandwidth(seconds: float, processes: int) -> float:
    """In GB/s, as rccl-tests reckons it: what each link has to carry."""
    return 4 * REDUCED_NUMBERS * 2 * (processes - 1) / processes / seconds / 1e9


def transport(log: Path, gpus: int) -> str:
    if gpus == 0:
        return "TCP (Gloo)"
    networks = re.findall(r"Using network (.+)", log.read_text(errors="replace")) if log.exists() else []
    names = {"IB": "RDMA (InfiniBand or RoCE)", "Socket": "TCP"}
    return str(names.get(networks[-1], networks[-1])) if networks else "unknown"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpus", type=int)
    parser.add_argument("size", type=int, nargs="?")
    options = parser.parse_args()
    rank = int(os.environ["RANK"])
    device = torch_devices.granted(options.gpus)[int(os.environ["LOCAL_RANK"]) if options.gpus > 0 else 0]
    if options.gpus > 0:
        torch.cuda.set_device(device)
    torch.manual_seed(rank)

    name = str(device) if options.gpus > 0 else f"cpu, process {rank}"
    nodes = int(os.environ["WORLD_SIZE"]) // int(os.environ["LOCAL_WORLD_SIZE"])
    if nodes > 1:
        name += f" on {os.environ['SLURMD_NODENAME']}"
    size = checking.matrix_size(options.size, options.gpus)
    found = checking.Findings(name, torch_devices.model_of(device), *multiply(device, size), *train(device))
    print(f"{found}\n", end="")  # in one piece, as all write to one log
    checking.require_sound(found)

    # Only its log tells which network RCCL has chosen.
    log = Path(os.environ.setdefault("NCCL_DEBUG_FILE", f"rccl-{rank}.log"))
    os.environ.setdefault("NCCL_DEBUG", "INFO")
    dist.init_process_group("nccl" if options.gpus > 0 else "gloo", timeout=datetime.timedelta(minutes=5))
    seconds = all_reduce(device)
    findings = [found] * dist.get_world_size()
    dist.all_gather_object(findings, found)
    dist.destroy_process_group()
    if rank == 0:
        checking.report(torch.__version__, options.gpus, findings)
        print(f"all-reduce: {len(findings)} processes, {1000 * seconds:.3f} ms, "
              f"{bus_bandwidth(seconds, len(findings)):.3g} GB/s")
        print(f"nodes: {nodes}")
        print(f"transport: {transport(log, options.gpus) if nodes > 1 else 'within the node'}")


if __name__ == "__main__":
    main()

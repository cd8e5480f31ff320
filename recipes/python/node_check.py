"""PyTorch's parts of node-check. Each is a step of its own, so that one that fails hides no other."""
from __future__ import annotations

import argparse
import hashlib
import os

import torch
import torch.distributed as dist

import checking
import gpu_bandwidth
import pytorch_check
import torch_devices

KNOWN_SIZE = 1024
# Of the product of whole_numbers(1) and whole_numbers(2), worked out in integers and written as float32.
KNOWN_DIGEST = "049aef719964b32fed201ea2f4e07bf1197ef795b5c05921bc9d418fd0e29ce5"
COPIED_BYTES = 128 << 20
MOST_PEERS = 7


def whole_numbers(seed: int) -> torch.Tensor:
    """From -63 to 63. No sum of their products reaches 2**24, so single precision is exact in any order."""
    column = torch.arange(KNOWN_SIZE)
    row = column.unsqueeze(1)
    return ((31 * row * row + 17 * column * column + 7 * row * column + 9973 * seed) % 65521 % 127 - 63).float()


def require_known_product(device: torch.device) -> None:
    """A GPU computes the product 64 times in one large matrix, so that all its compute units take part."""
    copies = 8 if device.type == "cuda" else 1
    product = whole_numbers(1).repeat(copies, 1).to(device) @ whole_numbers(2).repeat(1, copies).to(device)
    checking.require_on(str(device), str(product.device))
    for rows in (product.cpu() + 0.0).split(KNOWN_SIZE):  # the sum turns -0 into 0
        for block in rows.split(KNOWN_SIZE, dim=1):
            if hashlib.sha256(block.numpy().tobytes()).hexdigest() != KNOWN_DIGEST:
                checking.fail("a product of two matrices of whole numbers is not the known one")


def check_device(gpus: int) -> None:
    device = torch_devices.granted(gpus)[0]
    torch.manual_seed(0)
    torch.backends.cuda.matmul.allow_tf32 = False
    require_known_product(device)
    error, tflops = pytorch_check.multiply(device, checking.matrix_size(None, int(device.type == "cuda")))
    checking.require_sound(checking.Findings("this device", "", error, tflops, *pytorch_check.train(device)))
    print(f"version: {torch.__version__}\ntflops: {tflops:.3g}")


def check_copies(gpus: int) -> None:
    """Writes a row for each route: its ends, and its GB/s or what went wrong. One route is timed at a time."""
    devices = torch_devices.granted(gpus)
    size = COPIED_BYTES if devices[0].type == "cuda" else COPIED_BYTES // 16
    buffers = {str(i): torch.empty(size, dtype=torch.uint8, device=device) for i, device in enumerate(devices)}
    names = list(buffers)
    routes = [route for name in names for route in (("host", name), (name, "host"))]
    # A node of 64 partitions has too many pairs for all of them.
    distances = range(1, len(names), max(1, len(names) // MOST_PEERS))[:MOST_PEERS]
    routes += [(name, names[(int(name) + distance) % len(names)]) for name in names for distance in distances]
    buffers["host"] = torch.empty(size, dtype=torch.uint8, pin_memory=devices[0].type == "cuda")
    rows = []
    for source, target in routes:
        try:
            result = f"{gpu_bandwidth.gigabytes_per_second(buffers[source], buffers[target], 0.05):.3g}"
        except SystemExit:
            result = "the data arrived damaged"
        except RuntimeError as error:
            result = str(error).splitlines()[0]
        rows.append([source, target, result])
        print(*rows[-1], flush=True)
    checking.write_table("copies.tsv", rows)


def check_all_reduce(gpus: int) -> None:
    device = torch_devices.granted(gpus)[int(os.environ["LOCAL_RANK"]) if gpus > 0 else 0]
    if device.type == "cuda":
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    speed = pytorch_check.bus_bandwidth(pytorch_check.all_reduce(device), dist.get_world_size())
    if dist.get_rank() == 0:
        print(f"all-reduce: {speed:.3g}")
    dist.destroy_process_group()


def main() -> None:
    parts = {"device": check_device, "copies": check_copies, "all-reduce": check_all_reduce}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("gpus", type=int)
    options = parser.parse_args()
    parts[options.part](options.gpus)


if __name__ == "__main__":
    main()

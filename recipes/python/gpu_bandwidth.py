"""gpu-bandwidth: times copies in one direction at a time, and checks what arrives."""
from __future__ import annotations

import argparse
import itertools

import torch

import checking
import torch_devices


def gigabytes_per_second(source: torch.Tensor, target: torch.Tensor, least: float = 0.2) -> float:
    source.random_(1, 256)
    target.zero_()
    seconds = checking.seconds_per_call(lambda: target.copy_(source, non_blocking=True),
                                        lambda: torch_devices.wait_for([source.device, target.device]), least)
    # Through the host, since a faulty link would damage the comparison's own copy alike.
    if not torch.equal(source.cpu(), target.cpu()):
        checking.fail(f"a copy from {source.device} to {target.device} arrived damaged")
    return float(source.numel() / seconds / 1e9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpus", type=int)
    parser.add_argument("mebibytes", type=int)
    options = parser.parse_args()
    devices = torch_devices.granted(options.gpus)
    host = torch.empty(options.mebibytes << 20, dtype=torch.uint8, pin_memory=options.gpus > 0)

    def buffer(device: torch.device | None) -> torch.Tensor:
        return host if device is None else torch.empty(host.shape, dtype=host.dtype, device=device)

    routes: dict[str, list[tuple[torch.device | None, ...]]] = {
        "host to device": [(None, device) for device in devices],
        "device to host": [(device, None) for device in devices],
        "device to device": list(itertools.permutations(devices, 2)) or [(devices[0], devices[0])],
    }
    rows = [["from", "to", "GB/s"]]
    print(f"device: {torch_devices.model_of(devices[0])}\ngpus: {options.gpus}")
    for kind, pairs in routes.items():
        speeds = [gigabytes_per_second(buffer(source), buffer(target)) for source, target in pairs]
        for (source, target), speed in zip(pairs, speeds):
            rows.append([str(source or "host"), str(target or "host"), f"{speed:.1f}"])
        print(f"{kind}: {min(speeds):.1f} GB/s", flush=True)
    checking.write_table("copies.tsv", rows)


if __name__ == "__main__":
    main()

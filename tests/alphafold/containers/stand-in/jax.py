"""It sees a GPU if there is a device file for one."""
import os
from types import SimpleNamespace


def devices():
    return [
        SimpleNamespace(platform="gpu" if os.path.exists("/dev/kfd") and "BLIND" not in os.environ else "cpu")
    ]

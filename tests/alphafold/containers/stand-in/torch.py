"""It sees a GPU if there is a device file for one."""
import os
from types import SimpleNamespace

cuda = SimpleNamespace(is_available=lambda: os.path.exists("/dev/kfd") and "BLIND" not in os.environ)

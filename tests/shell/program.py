"""What the tests of this folder share. MOLRUN_PROGRAM names the molrun to test."""
import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
MOLRUN = Path(os.environ.get("MOLRUN_PROGRAM", SOURCE / "build/molrun")).absolute()

"""Where the tests find the repository and the built programs."""

import os
from pathlib import Path

ROOT = Path(os.environ["TREELINE_ROOT"])
BIN = Path(os.environ["TREELINE_BIN"])
SAVES = ROOT / "tests" / "golden" / "saves"
GOLDENS = sorted(SAVES.glob("*.tl"))


def dump_of(golden: Path) -> bytes:
    """NAME.tl and every NAME.VARIANT.tl have the dump NAME.jsonl."""
    return (SAVES / f"{golden.name.partition('.')[0]}.jsonl").read_bytes()

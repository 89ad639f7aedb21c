"""Which cases `tune` and `forge` judge by. The floor suggests them only where there are enough."""

import hashlib
import json

FEWEST_HELD_OUT = 15


def falls_out(tool: str, target_host: str | None, case_id: str, persona: str) -> bool:
    """Two in five do. It goes by the case's identity alone, so no case ever changes sides."""
    identity = json.dumps([tool, target_host, case_id, persona])
    return int.from_bytes(hashlib.sha256(identity.encode()).digest()) % 5 < 2

"""Mixed precision for the wide layers of the baselines, on processors that multiply bfloat16 in hardware.

There a dense product is about four times as fast as in float32, and a sparse one twice. Weights, losses and the final
embedding stay in float32.
"""

import torch
from torch import Tensor


def has_bfloat16() -> bool:
    """Whether the CPU has bfloat16 instructions. Without them, or with a torch too old to say, float32 is used."""
    capabilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def mixed_precision() -> torch.autocast:
    """A context in which products on such a CPU are in bfloat16. Elsewhere it changes nothing."""
    return torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16())


def lowered(x: Tensor) -> Tensor:
    """`x` in bfloat16 where `mixed_precision` applies. Sparse products need this: torch casts only for dense ones."""
    return x.bfloat16() if x.is_cpu and torch.is_autocast_enabled("cpu") else x

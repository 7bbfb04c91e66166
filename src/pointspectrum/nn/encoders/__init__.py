"""Encoders map filtered features (n, f) to embeddings (n, dim).

Each is a file here, named as the `encoder=` key names it, with a class `Encoder(n_features, dim, depth)`.
The input may be a `FilteredFeatures`, so a first layer uses only `x @ weight` and `x.mean(0)`.
"""

import pkgutil
from importlib import import_module

from torch import nn


def encoder_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))


def build_encoder(name: str, n_features: int, dim: int, depth: int = 1) -> nn.Module:
    return import_module(f"{__name__}.{name}").Encoder(n_features, dim, depth)

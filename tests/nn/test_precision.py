import numpy as np
import pytest
import torch

import pointspectrum as ps
from pointspectrum.nn import precision

CLUB = ps.load_dataset("karate").graph.with_features(np.eye(34))


@pytest.mark.parametrize(
    ("capabilities", "dtype"), [({"amx_bf16": True}, torch.bfloat16), ({"avx2": True}, torch.float32)]
)
def test_only_a_cpu_with_the_instructions_uses_bfloat16(capabilities, dtype, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities, raising=False)
    x = torch.ones(2, 2)
    with precision.mixed_precision():
        assert (x @ x).dtype == precision.lowered(x).dtype == dtype
    assert precision.lowered(x) is x


@pytest.mark.parametrize("model", [ps.MAGI(2, depth=2, hidden=16), ps.DGI(2), ps.GIC(2, summaries=4), ps.AGE(2, k=2)])
def test_training_in_bfloat16_stays_close_to_float32(model, monkeypatch):
    losses = []
    for lower in (False, True):
        monkeypatch.setattr(precision, "has_bfloat16", lambda lower=lower: lower)
        losses.append(model.set_params(dim=16, epochs=8, random_state=0).fit(CLUB).history_["loss"])
        assert model.embedding_.dtype == np.float32
    assert losses[1] != losses[0]
    assert losses[1] == pytest.approx(losses[0], abs=0.005)

import torch
import torch.nn.functional as F

from pointspectrum.nn.layers import shifted_unit_rows


def test_shifted_unit_rows_match_the_plain_form_with_its_gradient():
    generator = torch.Generator().manual_seed(0)
    x, weights = torch.randn(9, 5, generator=generator, requires_grad=True), torch.randn(9, 5, generator=generator)
    forms = shifted_unit_rows(x), F.normalize(x - x.amin(1, keepdim=True))
    torch.testing.assert_close(*((z, torch.autograd.grad(z, x, weights)) for z in forms))


def test_a_constant_row_becomes_zeros():
    assert shifted_unit_rows(torch.tensor([[2.0, 2, 2], [1, 4, 5]])).tolist()[0] == [0, 0, 0]

import math

import pytest
import torch

from pointspectrum.nn.clusternet import SoftKMeans, TrainableCentres, clustering_loss, target_distribution


def test_student_t_assignments_by_hand():
    head = TrainableCentres(5, 1)
    head.start_from(torch.tensor([[0.0], [2.0]]))
    torch.testing.assert_close(head(torch.tensor([[0.0], [1.0]])).exp().T, torch.tensor([[5 / 6, 1 / 6], [0.5, 0.5]]))


def test_equations_6_and_7_by_hand():
    q = torch.tensor([[0.8, 0.2], [0.4, 0.6]]).T
    p = target_distribution(q)
    torch.testing.assert_close(p.T, torch.tensor([[32 / 35, 3 / 35], [8 / 35, 27 / 35]]))
    terms = [(32 / 35, 0.8), (3 / 35, 0.2), (8 / 35, 0.4), (27 / 35, 0.6)]
    assert clustering_loss(q.log(), p).item() == pytest.approx(sum(a * math.log(a / b) for a, b in terms) / 2, rel=1e-5)


def test_soft_kmeans_moves_its_centres_only_in_training_and_passes_a_gradient():
    head = SoftKMeans(2, 2)
    start = torch.tensor([[0.8, 0.2], [0.2, 0.8]])
    head.start_from(start)
    z = torch.tensor([[5.0, 0], [1, 0], [0, 2], [0, 3]], requires_grad=True)
    head.eval()(z)
    torch.testing.assert_close(head.centres, start)
    log_q = head.train()(z)
    torch.testing.assert_close(head.centres, torch.eye(2), atol=1e-3, rtol=0)
    assert log_q.argmax(0).tolist() == [0, 0, 1, 1]
    assert torch.autograd.grad(log_q[0, 2], z)[0][0].any()

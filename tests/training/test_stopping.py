import torch

from pointspectrum.training.stopping import EarlyStopping


def test_stops_after_patience_epochs_without_a_lower_loss_and_restores_the_best():
    network = torch.nn.Linear(2, 1)
    stopping, verdicts = EarlyStopping(network, patience=2), []
    for epoch, loss in enumerate([3.0, 4.0, 2.0, 2.0, 5.0]):
        network.bias.data.fill_(epoch)
        verdicts.append(stopping.should_stop(network, torch.tensor(loss)))
    assert verdicts == [False, False, False, False, True]
    stopping.restore(network)
    assert network.bias.item() == 2

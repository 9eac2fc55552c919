"""The recipes as a first script would write them: the baseline for speed and for correctness."""

import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn.functional import binary_cross_entropy

from labtui_engine.models import imagenet

SITES = ("conv1", "conv2", "conv3", "fc1", "fc2", "z")
MEAN, SD = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]).view(2, 3, 1, 1)


def plain_network():
    def block(layer, norm):
        return [layer, norm, nn.LeakyReLU()]

    return nn.Sequential(
        *block(nn.Conv2d(1, 32, 3, 2, 1), nn.BatchNorm2d(32)),
        *block(nn.Conv2d(32, 32, 3, 2, 1), nn.BatchNorm2d(32)),
        *block(nn.Conv2d(32, 32, 3, 2, 1), nn.BatchNorm2d(32)),
        nn.Flatten(),
        *block(nn.Linear(512, 256), nn.BatchNorm1d(256)),
        *block(nn.Linear(256, 128), nn.BatchNorm1d(128)),
        nn.Linear(128, 100),
        nn.Linear(100, 2),
        nn.Sigmoid(),
    )


def plain_copy(weights):
    """A plain network with the weights of one of ours."""
    weights = {name: torch.as_tensor(array) for name, array in weights.items()}
    name = "encoder.fc1.weight"  # ours flattens with the channels last
    weights[name] = weights[name].view(-1, 4, 4, 32).permute(0, 3, 1, 2).flatten(1)
    network = plain_network().to(weights[name].dtype)
    layers = iter(layer for layer in network if layer.state_dict())
    for site in [*(f"encoder.{site}" for site in SITES), "heads"]:
        ours = {k.split(".")[-1]: v for k, v in weights.items() if k.startswith(f"{site}.")}
        next(layers).load_state_dict({"weight": ours.pop("weight"), "bias": ours.pop("bias")})
        if ours:
            norm = {"weight": ours.pop("scale"), "bias": ours.pop("shift")}
            next(layers).load_state_dict(norm | ours, strict=False)
    return network


def plain_step(network, optimiser, images, classes):
    decision, confidence = network(images).T
    correct = (decision.round() == classes).to(classes.dtype)
    loss = binary_cross_entropy(decision, classes) + binary_cross_entropy(confidence, correct)
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    return loss


def plain_training(images, classes, epochs):
    device = images.device
    network = plain_network().to(device)
    optimiser = torch.optim.Adam(network.parameters(), lr=5e-4)
    for _ in range(epochs):
        for batch in torch.randperm(len(images), device=device).view(-1, 32):
            contrast = torch.rand(32, 1, 1, 1, device=device) * 0.9 + 0.1
            noise = torch.rand(32, 1, 1, 1, device=device) + 3
            shown = images[batch] * contrast * 2 - 1
            shown = (shown + noise * torch.randn_like(shown)).clamp(-1, 1)
            loss = plain_step(network, optimiser, shown, classes[batch])
    return loss.item()


def plain_cnn(colours, side, width):
    """Shekhar & Rahnev's four layers, in the order of their text."""
    return nn.Sequential(
        *(nn.Conv2d(colours, width, 3), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(width, 2 * width, 3), nn.ReLU(), nn.MaxPool2d(2)),
        nn.Flatten(),
        *(nn.Linear(2 * width * (((side - 2) // 2 - 2) // 2) ** 2, 64), nn.ReLU()),
        *(nn.Linear(64, 1), nn.Sigmoid(), nn.Flatten(0)),
    )


def plain_epochs(network, optimiser, batches, validation=None):
    """`batches` holds a list of them for each epoch. Returns the validation loss after each."""
    losses = []
    for epoch in batches:
        for images, classes in epoch:
            optimiser.zero_grad()
            binary_cross_entropy(network(images), classes.to(images)).backward()
            optimiser.step()
        if validation:
            with torch.no_grad():
                outputs = torch.cat([network(some) for some in validation[0].split(32)])
                losses.append(binary_cross_entropy(outputs, validation[1].to(outputs)).item())
    return losses


class Whole(nn.Module):
    """A deep network in which every image goes through every layer."""

    def __init__(self, model, head):
        import timm

        super().__init__()
        with torch.device("meta"):
            self.base = timm.create_model(model.architecture, num_classes=0).eval()
        self.base.load_state_dict(load_file(imagenet.weights_file(model)), False, assign=True)
        self.head, self.kept, self.white = head, iter(()), model.white

    def forward(self, images):
        z = self.base.forward_features((images / self.white / 2 + 0.5 - MEAN) / SD).mean((2, 3))
        return self.head(z * next(self.kept, 1)).sigmoid()[:, 0]

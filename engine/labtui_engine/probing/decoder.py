"""Linear decoders of the stimulus, trained on a frozen network's activity."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from labtui_engine.arrays import Array, Arrays
from labtui_engine.probing.observer import Observer
from labtui_engine.spec.recipe import Training
from labtui_engine.stimuli.display import Display, generator
from labtui_engine.training.optimisers import Adam
from labtui_engine.training.precision import set_gpu_precision

_TRAINING = Training(objective="confidence", epochs=1, batch_size=32, learning_rate=5e-4)


def decode(
    observer: Observer,
    decoders: Mapping[str, Sequence[str]],
    display: Display,
    steps: int,
    trials: int,
) -> tuple[Array, Arrays]:
    """The network's logits on test trials, and each decoder's evidence for S1 and for S2.

    A decoder is one logistic unit without a bias, on the sites that it names. Its evidence for
    a class is the mean weighted activity of the units whose weights favour that class.
    """
    set_gpu_precision("ieee")
    observer.reseed("decoder")
    source, size = observer.source, _TRAINING.batch_size

    def activity(images: Tensor) -> tuple[dict[str, Tensor], Tensor]:
        layers: dict[str, Tensor] = {}

        def keep(site: str, output: Tensor) -> None:
            layers[site] = output.movedim(1, -1).flatten(1)

        with observer.watching(observer.cohort.recipe.sites, keep):
            z = observer.network.encoder(images)
        inputs = {
            name: torch.cat([layers[s] for s in sites], 1) for name, sites in decoders.items()
        }
        return inputs, z

    draws = generator(observer.seeds.of("decoder"), observer.device)
    example, _ = activity(next(source.batches(display, 2, 2, "examples")).images)
    weights = {
        name: (x[0].clone().uniform_(-1, 1, generator=draws) / x.shape[1] ** 0.5).requires_grad_()
        for name, x in example.items()
    }
    optimiser = Adam(weights, _TRAINING)
    for done in range(0, steps, source.steps_per_epoch):
        shown = size * min(source.steps_per_epoch, steps - done)
        for batch in source.batches(display, shown, size, f"decoder {done}", "train"):
            inputs, _ = activity(batch.images)
            logits = torch.stack([inputs[name] @ each for name, each in weights.items()])
            classes = batch.classes.float().expand_as(logits)
            optimiser.learn(binary_cross_entropy_with_logits(logits, classes) * len(logits))

    with torch.no_grad():
        sides = {name: torch.stack([-each, each]).relu() for name, each in weights.items()}
        sides = {name: each / (each > 0).sum(1, keepdim=True) for name, each in sides.items()}
        answers, evidence = [], []
        for batch in source.batches(display, trials, size, "test"):
            inputs, z = activity(batch.images)
            answers.append(observer.answer(z))
            evidence.append(torch.stack([each @ inputs[name].T for name, each in sides.items()]))
    decoded = torch.cat(evidence, -1).cpu().numpy()
    return torch.cat(answers).cpu().numpy(), dict(zip(sides, decoded, strict=True))

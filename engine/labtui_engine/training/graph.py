"""Replaying a training step as a CUDA graph, which spares launching each of its kernels."""

from collections.abc import Callable

import torch
from torch import Tensor

Step = Callable[..., tuple[Tensor, ...]]
_WARM_UP = 3


def out_of_memory(error: RuntimeError) -> bool:
    """Only torch's own allocator raises a type for it; the driver and cuBLAS use words."""
    words = ("out of memory", "ALLOC_FAILED", "ALLOCATION_FAILED")
    return isinstance(error, torch.OutOfMemoryError) or any(word in str(error) for word in words)


def replayed(step: Step, device: torch.device, note: Callable[[str], None]) -> Step:
    return GraphedStep(step, note) if device.type == "cuda" else step


class GraphedStep:
    """Runs `step` eagerly a few times, then captures and replays it.

    The warm-up steps are real ones and a capture computes nothing, so every batch
    is learned from exactly once.
    """

    def __init__(self, step: Step, note: Callable[[str], None]) -> None:
        self._step, self._note = step, note
        self._calls = 0
        self._graph: torch.cuda.CUDAGraph | None = None
        self._inputs: tuple[Tensor, ...] = ()
        self._outputs: tuple[Tensor, ...] = ()
        self._stream = torch.cuda.Stream()

    def __call__(self, *batch: Tensor) -> tuple[Tensor, ...]:
        self._calls += 1
        if self._calls <= _WARM_UP:
            return self._warm_up(batch)
        if self._calls == _WARM_UP + 1:
            self._capture(batch)
        if self._graph is None:
            return self._step(*batch)
        for fixed, part in zip(self._inputs, batch, strict=True):
            fixed.copy_(part)
        self._graph.replay()
        return tuple(output.clone() for output in self._outputs)

    def _warm_up(self, batch: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        # On the stream of the capture, so that libraries make their workspaces there.
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            outputs = self._step(*batch)
        torch.cuda.current_stream().wait_stream(self._stream)
        return outputs

    def _capture(self, batch: tuple[Tensor, ...]) -> None:
        self._inputs = tuple(part.clone() for part in batch)
        graph = torch.cuda.CUDAGraph()
        try:
            # The outer context restores the stream, which a failed capture leaves switched.
            with torch.cuda.stream(torch.cuda.current_stream()):  # noqa: SIM117
                with torch.cuda.graph(graph, stream=self._stream):
                    self._outputs = self._step(*self._inputs)
        except RuntimeError as error:
            if out_of_memory(error):
                raise
            self._note(f"CUDA graph capture failed, so steps run eagerly: {error}".splitlines()[0])
        else:
            self._graph = graph

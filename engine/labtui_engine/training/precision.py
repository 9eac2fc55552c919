import torch


def set_gpu_precision(precision: str) -> None:
    """Choose between tf32, which is faster, and ieee, which is true float32."""
    torch.backends.cuda.matmul.fp32_precision = precision
    torch.backends.cudnn.conv.fp32_precision = precision  # type: ignore[attr-defined]

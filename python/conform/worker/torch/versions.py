"""What older releases of PyTorch lack. errors.py makes any other missing function or keyword unsupported."""

from contextlib import AbstractContextManager

import torch
from torch.nn import functional

from conform.worker.abi import require_torch, torch_release

RELEASE = torch_release()
require_torch((2, 1), "the PyTorch backend")


def _takes_gqa() -> bool:
    x = torch.ones(1, 1, 1, 1, device="cpu")
    try:
        functional.scaled_dot_product_attention(x, x, x, enable_gqa=False)
    except TypeError:
        return False
    return True


HAS_GQA = _takes_gqa()
HAS_ATTENTION_MODULE = RELEASE >= (2, 3)
HAS_FLASH_WINDOWS = RELEASE >= (2, 4)
HAS_POSITIONAL_SCALES = RELEASE >= (2, 5)  # In torch._scaled_mm.
HAS_S32_INDEX = RELEASE >= (2, 8)

SDPBackend = torch._C._SDPBackend if HAS_ATTENTION_MODULE else torch.backends.cuda.SDPBackend
ATTENTION_KERNELS = {
    option: getattr(SDPBackend, name, None)
    for option, name in {
        "math": "MATH",
        "flash": "FLASH_ATTENTION",
        "efficient": "EFFICIENT_ATTENTION",
        "cudnn": "CUDNN_ATTENTION",
    }.items()
}
is_compiling = getattr(torch.compiler, "is_compiling", lambda: False)


def dispatch_key_of(device: torch.device) -> str:
    if hasattr(torch._C, "_dispatch_key_for_device"):
        return str(torch._C._dispatch_key_for_device(device.type))
    return "PrivateUse1" if device.type == torch._C._get_privateuse1_backend_name() else device.type.upper()


def only_attention_kernel(option: str) -> AbstractContextManager[None]:
    if ATTENTION_KERNELS[option] is None:
        raise NotImplementedError(f"PyTorch {torch.__version__} has no {option} attention")
    chooser: AbstractContextManager[None]
    if HAS_ATTENTION_MODULE:
        from torch.nn.attention import sdpa_kernel

        chooser = sdpa_kernel(ATTENTION_KERNELS[option])
    else:
        chooser = torch.backends.cuda.sdp_kernel(option == "flash", option == "math", option == "efficient")
    return chooser

"""Whether the machine may have a GPU, told without loading a driver: even listing the devices may load LLVM."""

import sys

from gpudec._core import fs

_LINUX_GPU_NODES = ("/dev/dri", "/dev/nvidiactl", "/dev/dxg", "/dev/nvhost-ctrl", "/dev/mali0")


def may_have_hardware() -> bool:
    return sys.platform != "linux" or any(map(fs.exists, _LINUX_GPU_NODES))

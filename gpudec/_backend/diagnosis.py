"""What this machine offers, for `gpudec doctor`."""

import os
import platform
import re
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from gpudec._backend.backend import Backend
from gpudec._backend.names import BackendName
from gpudec._backend.speed import Speeds, measure_speeds, typical_textures
from gpudec._core import limits
from gpudec._core.errors import BackendError
from gpudec._core.version import __version__
from gpudec._gpu.buffers import query_limits
from gpudec._gpu.device import COMPUTE_VERSION, DRAWING_VERSION, DRIVER_SETTINGS, Candidate, Device, candidates
from gpudec._gpu.tuning import Tuning

_BUILT_IN = re.compile(r"Intel(?!.*Arc)|Radeon\W*(TM\W*)?(Vega \d+ |\d+M )?Graphics|Radeon \d+M", re.IGNORECASE)


@dataclass
class DeviceFacts:
    number: int
    kind: str
    renderer: str | None = None
    version: str | None = None
    software: bool | None = None
    compute: bool = False
    max_texture_size: int | None = None
    max_storage_bytes: int | None = None
    max_work_groups: int | None = None
    problem: str | None = None

    def line(self) -> str:
        if self.renderer is None:
            return f"  {self.number}  {self.kind:<7} unavailable: {self.problem}"
        storage = f"storage blocks of {(self.max_storage_bytes or 0) >> 20:,} MiB"
        return (
            f"  {self.number}  {self.kind:<7} {self.renderer}: {'software' if self.software else 'hardware'}, "
            f"OpenGL {self.version}, textures to {self.max_texture_size}, "
            f"{storage if self.compute else 'no compute shaders'}"
        )


@dataclass
class Diagnosis:
    devices: list[DeviceFacts]
    backend: str | None
    device: str | None
    reason: str
    advice: str | None
    failure: BackendError | None = None
    speeds: Speeds | None = None

    def as_json(self) -> dict[str, object]:
        return {
            "version": __version__,
            "backend": self.backend,
            "device": self.device,
            "reason": self.reason,
            "advice": self.advice,
            "texels_per_second": self._speeds_as_json(),
            "devices": [asdict(device) for device in self.devices],
            "limits": {
                "side": limits.MAX_SIDE,
                "nesting": limits.MAX_NESTING,
                "expanded": limits.MAX_EXPANDED,
                "members": limits.MAX_MEMBERS,
                "piped": limits.MAX_PIPED,
            },
        }

    def _speeds_as_json(self) -> dict[str, int | None]:
        speeds = self.speeds
        return {
            "cpu": round(speeds.numpy) if speeds else None,
            "gpu": round(speeds.shaders) if speeds and speeds.shaders else None,
        }

    def lines(self) -> Iterator[str]:
        yield f"gpudec {__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}"
        yield "Devices:"
        yield from (device.line() for device in self.devices)
        yield f"Backend: {self.backend} ({self.device}): {self.reason}" if self.backend else "Backend: none"
        if self.speeds:
            shaders = f", shaders {self.speeds.shaders / 1e6:,.0f}" if self.speeds.shaders else ""
            yield f"Speed:   numpy {self.speeds.numpy / 1e6:,.0f}{shaders} million texels a second, measured now"
        yield (
            f"Limits:  {limits.MAX_SIDE} texels a side, {limits.MAX_NESTING} levels of nesting, "
            f"{limits.MAX_EXPANDED >> 20} MiB for an expanded member"
        )
        if self.advice:
            yield f"Advice:  {self.advice}"


def diagnose(name: BackendName, selector: str | None) -> Diagnosis:
    devices = [_probe(number, candidate) for number, candidate in enumerate(candidates(is_wary=True))]
    usable = [device for device in devices if device.compute]
    advice = _advice(usable)
    try:
        with Backend(name, selector) as backend:
            backend.choose()
            shaders = None if backend.failure else backend.gpu.decoder
            speeds = backend.speeds or measure_speeds(shaders, typical_textures(), mips=False)
    except BackendError as error:
        return Diagnosis(devices, None, None, str(error), advice, failure=error)
    if backend.name != "auto":
        reason = "it was asked for"
    elif speeds.shaders:
        reason = "it measured faster; jobs too small to repay a context always go to numpy"
    else:
        reason = "the shaders did not start" if usable else "no device has OpenGL 4.3"
    chosen = "cpu" if backend.decoder_in_use == "numpy" else "gpu"
    return Diagnosis(devices, chosen, backend.decoder_in_use, reason, advice, speeds=speeds)


def _probe(number: int, candidate: Candidate) -> DeviceFacts:
    problem = None
    for version in (COMPUTE_VERSION, DRAWING_VERSION):
        try:
            device = candidate.open(version)
        except BackendError as error:
            problem = str(error)
            continue
        try:
            return _describe(number, device)
        finally:
            device.release()
    return DeviceFacts(number, candidate.kind, problem=problem)


def _describe(number: int, device: Device) -> DeviceFacts:
    context = device.context
    facts = DeviceFacts(number, device.kind, device.renderer, f"{context.version_code / 100:.1f}", device.is_software)
    facts.max_texture_size = context.info["GL_MAX_TEXTURE_SIZE"]
    if device.has_compute:
        facts.compute = True
        facts.max_storage_bytes, facts.max_work_groups, *_ = query_limits(context, Tuning())
    return facts


def _advice(usable: list[DeviceFacts]) -> str | None:
    if hardware := [device for device in usable if not device.software]:
        return _advice_on_choosing(hardware)
    if not usable and (setting := next(filter(os.environ.get, DRIVER_SETTINGS), None)):
        return f"{setting} is set to {os.environ[setting]}, which does not work here; unset it"
    if sys.platform == "darwin":
        return "macOS stops at OpenGL 4.1, which has no compute shaders; every command but verify works through numpy"
    if usable or sys.platform == "win32":
        return "if this machine has a GPU, install its maker's driver"
    return (
        "install your GPU's driver, or Mesa: `apt install libegl1 libgl1-mesa-dri` on Debian and Ubuntu, "
        "`dnf install mesa-libEGL mesa-dri-drivers` on Fedora"
    )


def _advice_on_choosing(hardware: list[DeviceFacts]) -> str | None:
    """Windows shows a program only the GPU that it has chosen for it."""
    if sys.platform == "win32" and _BUILT_IN.search(hardware[0].renderer or ""):
        program = os.path.join(sys.base_prefix, "python.exe")
        return (
            "this GPU is built into the processor. If the machine has a faster one too, open Settings > System > "
            f"Display > Graphics, add {program}, and choose High performance"
        )
    if len(hardware) < 2:
        return None
    faster = next((device for device in hardware if not _BUILT_IN.search(device.renderer or "")), hardware[0])
    return (
        f"of these GPUs, {faster.renderer} is likely the fastest: choose it with --device {faster.number}. "
        "For the viewer's window, set DRI_PRIME=1, or with NVIDIA's driver "
        "__NV_PRIME_RENDER_OFFLOAD=1 and __GLX_VENDOR_LIBRARY_NAME=nvidia"
    )

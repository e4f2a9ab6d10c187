"""What this machine offers, for `gpudec doctor`."""

import platform
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from gpudec import __version__
from gpudec._backend import Backend, BackendName
from gpudec._gpu.buffers import Limits
from gpudec._gpu.device import COMPUTE_VERSION, DRAWING_VERSION, Candidate, candidates
from gpudec._model import limits
from gpudec._model.errors import BackendError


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
    failure: BackendError | None

    def as_json(self) -> dict[str, object]:
        return {
            "version": __version__,
            "backend": self.backend,
            "device": self.device,
            "reason": self.reason,
            "advice": self.advice,
            "devices": [asdict(device) for device in self.devices],
            "limits": {
                "side": limits.MAX_SIDE,
                "nesting": limits.MAX_NESTING,
                "expanded": limits.MAX_EXPANDED,
                "members": limits.MAX_MEMBERS,
            },
        }

    def lines(self) -> Iterator[str]:
        yield f"gpudec {__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}"
        yield "Devices:"
        yield from (device.line() for device in self.devices)
        yield f"Backend: {self.backend} ({self.device}): {self.reason}" if self.backend else "Backend: none"
        yield (
            f"Limits:  {limits.MAX_SIDE} texels a side, {limits.MAX_NESTING} levels of nesting, "
            f"{limits.MAX_EXPANDED >> 20} MiB for an expanded member"
        )
        if self.advice:
            yield f"Advice:  {self.advice}"


def diagnose(name: BackendName, selector: str | None) -> Diagnosis:
    devices = [_probe(number, candidate) for number, candidate in enumerate(candidates())]
    usable = [device for device in devices if device.compute]
    advice = _advice(usable)
    try:
        with Backend(name, selector) as backend:
            chosen = "gpu" if backend.gpu else "cpu"
            device = backend.in_use
    except BackendError as error:
        return Diagnosis(devices, None, None, str(error), advice, error)
    if backend.name != "auto":
        reason = "it was asked for"
    elif chosen == "gpu":
        reason = "a hardware GPU has compute shaders; jobs too small to repay its start-up go to numpy"
    elif usable:
        reason = "the only OpenGL here is software, and numpy decodes faster than that"
    else:
        reason = "no device has OpenGL 4.3"
    return Diagnosis(devices, chosen, device, reason, advice, None)


def _probe(number: int, candidate: Candidate) -> DeviceFacts:
    facts = DeviceFacts(number, candidate.kind)
    for version in (COMPUTE_VERSION, DRAWING_VERSION):
        try:
            device = candidate.open(version)
        except BackendError as error:
            facts.problem = str(error)
            continue
        context = device.context
        with device.current():
            sizes = Limits.of(context) if device.has_compute else (None, None)
        facts = DeviceFacts(
            number, candidate.kind, device.renderer, f"{context.version_code / 100:.1f}", device.is_software,
            device.has_compute, context.info["GL_MAX_TEXTURE_SIZE"], *sizes,
        )  # fmt: skip
        device.release()
        break
    return facts


def _advice(usable: list[DeviceFacts]) -> str | None:
    if any(not device.software for device in usable):
        return None
    if sys.platform == "darwin":
        return "macOS stops at OpenGL 4.1, which has no compute shaders; every command but verify works through numpy"
    if usable or sys.platform == "win32":
        return "if this machine has a GPU, install its maker's driver"
    return (
        "install your GPU's driver, or Mesa: `apt install libegl1 libgl1-mesa-dri` on Debian and Ubuntu, "
        "`dnf install mesa-libEGL mesa-dri-drivers` on Fedora"
    )

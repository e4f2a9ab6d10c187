"""An OpenGL context, whoever made it, and how to find one."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from gpudec._core.errors import BackendError
from gpudec._gpu.contexts import egl
from gpudec._gpu.contexts.hardware import may_have_hardware
from gpudec._gpu.contexts.osmesa import OSMesaContext
from gpudec._gpu.internals import default_context_kept
from gpudec._gpu.native import callers_context_kept

if TYPE_CHECKING:
    import moderngl

COMPUTE_VERSION = 430
DRAWING_VERSION = 330

DRIVER_SETTINGS = ("GALLIUM_DRIVER", "MESA_LOADER_DRIVER_OVERRIDE")
_SOFTWARE = re.compile("llvmpipe|softpipe|swrast|swiftshader|software|basic render|gdi generic", re.IGNORECASE)


class Device:
    """Wraps a context that is current. Without a `kind`, it is the caller's, and stays theirs."""

    def __init__(
        self,
        context: "moderngl.Context",
        kind: str = "",
        loader: egl.EglContext | OSMesaContext | None = None,
    ) -> None:
        self.context = context
        self.kind = kind
        self._loader = loader
        self.renderer: str = context.info["GL_RENDERER"]
        self.clear_errors()  # those queries can leave one behind
        self.is_software = bool(_SOFTWARE.search(self.renderer))
        self.has_compute = context.version_code >= COMPUTE_VERSION

    def make_current(self) -> None:
        if self._loader is not None:
            self._loader.make_current()
        else:
            self.context.__enter__()  # leaving moderngl's own EGL context would leave none current

    @contextmanager
    def current(self) -> Iterator[None]:
        """GL calls go to the thread's current context, not the object's. Never yield inside this."""
        import moderngl

        try:
            if self.kind:
                with callers_context_kept(), self.context:
                    yield
            else:
                self.make_current()
                self.clear_errors()
                yield
        except moderngl.Error as error:  # such as a buffer that could not be mapped
            raise BackendError(f"{self.renderer} failed: {error}") from None

    def clear_errors(self) -> None:
        for _ in range(8):  # one flag for each kind of error; a lost context never runs out
            if self.context.error == "GL_NO_ERROR":
                return

    def check(self) -> None:
        """Buffer and dispatch errors do not raise by themselves."""
        if (error := self.context.error) != "GL_NO_ERROR":
            raise BackendError(f"{self.renderer} reported {error}")

    def wrong_result(self, work: str) -> BackendError:
        return BackendError(f"{self.renderer} gets {work} wrong in a check against numpy; its driver has a fault")

    def release(self) -> None:
        if self.kind:
            with callers_context_kept():
                self.context.release()


class Candidate(NamedTuple):
    """A way to get a context. Its place in `candidates()` is the number that `device=` takes."""

    kind: str
    open: Callable[[int], Device]  # takes the least version


def candidates(*, is_wary: bool = False) -> list[Candidate]:
    """Best first. Each driver is tried in another process before it is loaded here, unless it is plain llvmpipe."""
    forced = os.environ.get("GPUDEC_GL", "").lower()
    if forced not in ("", "egl", "osmesa", "native"):
        raise BackendError(f"GPUDEC_GL must be egl, osmesa or native, not {forced!r}")
    is_wary = (
        is_wary
        or _stage_of_crash.cache_info().currsize > 0
        or may_have_hardware()
        or any(map(os.environ.get, DRIVER_SETTINGS))
    )
    kinds = [forced] if forced else ["native"] if sys.platform in ("win32", "darwin") else ["egl", "osmesa"]
    found = []
    for kind in kinds:
        if is_wary and kind == "egl" and _stage_of_crash(kind, 0) == "listing":
            found.append(Candidate(kind, partial(_refuse, _crashed())))
            continue
        for number, (_, open) in enumerate(_candidates_of(kind)):
            found.append(Candidate(kind, partial(_open_after_trial, kind, number, open) if is_wary else open))
    return found


@cache
def _stage_of_crash(kind: str, number: int) -> str | None:
    from gpudec._gpu.contexts.trial import first_to_crash

    stage = first_to_crash(partial(_candidates_of, kind), partial(_open_and_release, kind, number))
    return None if stage is None else ("listing", "opening")[stage]


def _open_and_release(kind: str, number: int) -> None:
    for version in (COMPUTE_VERSION, DRAWING_VERSION):
        with suppress(BackendError):
            _candidates_of(kind)[number].open(version).release()
            return


def _candidates_of(kind: str) -> list[Candidate]:
    if kind != "egl":
        return [Candidate(kind, _open_osmesa if kind == "osmesa" else _open_native)]
    try:
        return [Candidate(kind, partial(_open_egl, device)) for device in egl.devices()]
    except BackendError as error:
        return [Candidate(kind, partial(_refuse, error))]


def _open_after_trial(kind: str, number: int, open: Callable[[int], Device], version: int) -> Device:
    if _stage_of_crash(kind, number):
        raise _crashed()
    return open(version)


def _crashed() -> BackendError:
    settings = [f"{name}={os.environ[name]}" for name in DRIVER_SETTINGS if os.environ.get(name)]
    return BackendError("the driver crashed or hung when it was tried" + (f", with {settings[0]}" if settings else ""))


def open_device(selector: int | str | None = None, version: int = COMPUTE_VERSION) -> Device:
    """The best device, or the one with this number, or with this in its name."""
    wanted = "" if selector is None else str(selector).lower()
    listed = candidates()
    if wanted.isdecimal() and len(wanted) < 3:  # a longer number is a model, such as 4090
        listed, wanted = listed[int(wanted) : int(wanted) + 1], ""
    reasons = []
    for candidate in listed:
        try:
            device = candidate.open(version)
        except BackendError as error:
            reasons.append(f"{candidate.kind}: {error}")
            continue
        if wanted in device.renderer.lower():
            return device
        reasons.append(f"{candidate.kind}: found {device.renderer}")
        device.release()
    which = "" if selector is None else f" matches {selector!r}"
    why = f" ({'; '.join(reasons)})" if reasons else ""
    raise BackendError(f"no OpenGL {version / 100:.1f} device{which}{why}; `gpudec doctor` says what to install")


def open_drawing_device(selector: int | str | None = None) -> Device:
    """With compute shaders if possible: some drivers give exactly the version asked for."""
    try:
        return open_device(selector)
    except BackendError:
        return open_device(selector, DRAWING_VERSION)


def create_context(version: int, **settings: Any) -> "moderngl.Context":
    import moderngl

    try:
        with default_context_kept():
            return moderngl.create_context(version, **settings)
    except Exception as error:  # moderngl has no type of its own for this
        raise BackendError(str(error)) from None


def _open_headless(kind: str, loader: egl.EglContext | OSMesaContext, version: int) -> Device:
    try:
        with loader:
            return Device(create_context(version, standalone=True, context=loader), kind, loader)
    except BackendError:
        loader.release()
        raise


def _open_egl(device: egl.EglDevice, version: int) -> Device:
    return _open_headless("egl", egl.EglContext(device, version), version)


def _open_osmesa(version: int) -> Device:
    return _open_headless("osmesa", OSMesaContext(version), version)


def _open_native(version: int) -> Device:
    with callers_context_kept():
        return Device(create_context(version, standalone=True), "native")


def _refuse(error: BackendError, version: int) -> Device:
    raise error

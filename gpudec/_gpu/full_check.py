"""Checks every kernel at once, where a job checks only those that it uses."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from gpudec._core.errors import BackendError
from gpudec._gpu.check import every_kernel
from gpudec._gpu.decoder import GpuDecoder
from gpudec._gpu.png.plan import Mode


class CheckResults(NamedTuple):
    checked: int
    failures: list[str]


def check_every_kernel(decoder: GpuDecoder) -> CheckResults:
    checks: list[Callable[[], object]] = [partial(decoder.checker.check, kernel) for kernel in every_kernel()]
    checks += [partial(decoder.checked_png_passes, [mode], is_flipped=True) for mode in Mode]
    checks.append(decoder.checked_describer)
    failures = []
    for check in checks:
        try:
            with decoder.device.current():
                check()
                decoder.device.check()
        except BackendError as error:
            failures.append(str(error))
    return CheckResults(len(checks), failures)

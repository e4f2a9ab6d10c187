"""The backends that can be asked for."""

from typing import Literal, TypeAlias, get_args

BackendName: TypeAlias = Literal["auto", "gpu", "cpu"]
BACKENDS: tuple[BackendName, ...] = get_args(BackendName)

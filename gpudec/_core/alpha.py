"""The alpha modes. docs/api.md says what each does."""

from typing import Literal, TypeAlias, get_args

Alpha: TypeAlias = Literal["auto", "scaled", "raw", "opaque"]
ALPHA_MODES: tuple[Alpha, ...] = get_args(Alpha)

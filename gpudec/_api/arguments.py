"""Checks that several public functions share."""

from gpudec._core.alpha import ALPHA_MODES, Alpha


def check_alpha(alpha: Alpha) -> None:
    if alpha not in ALPHA_MODES:
        raise ValueError(f"alpha must be one of {', '.join(ALPHA_MODES)}, not {alpha!r}")

"""Tries a driver in another process first, as one that crashes would take this one with it."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache

_PATIENCE = 60  # seconds
_PROGRAM = "import sys; from gpudec._gpu.device import try_out; try_out(sys.argv[1], int(sys.argv[2]))"
STARTED, LISTED, FINISHED = "gpudec started", "gpudec listed", "gpudec finished"


@cache
def stage_of_crash(kind: str, number: int) -> str | None:
    """The last thing that it got to, or None if it did not crash or hang. A trial that cannot start proves nothing."""
    if getattr(sys, "frozen", False) or not os.path.basename(sys.executable or "").lower().startswith("python"):
        return None
    try:
        output = _output_of_trial(kind, number)
    except OSError:
        return None
    reached = [stage for stage in (STARTED, LISTED, FINISHED) if stage.encode() in output]
    return reached[-1] if reached and FINISHED not in reached else None


def _output_of_trial(kind: str, number: int) -> bytes:
    search_path = os.pathsep.join(map(os.path.abspath, sys.path))
    # Not a pipe: a driver may start a helper that inherits it, and then it would never reach its end.
    with tempfile.TemporaryFile() as output:
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(
                [sys.executable, "-c", _PROGRAM, kind, str(number)],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": search_path, "PYTHONSAFEPATH": "1"},
                timeout=_PATIENCE,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        output.seek(0)
        return output.read()

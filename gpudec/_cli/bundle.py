"""What the programs of the Windows ZIP run. They have no Python beside them, so each also serves as its own worker."""

import os
import subprocess
import sys
from collections.abc import Callable

from gpudec._core.processes import workers


def run(main: Callable[[], int]) -> None:
    workers.start_as_bundle()
    if sys.argv[1:2] == [workers.WORKER_FLAG]:
        workers.serve(int(sys.argv[2]))
    elif _has_just_set_up_wine():
        sys.exit(subprocess.call([sys.executable, *sys.argv[1:]]))
    else:
        sys.exit(main())


def _has_just_set_up_wine() -> bool:
    """Wine 8's C++ runtime mixes up the types of Dear ImGui's binding. This has it take the bundled one from now on."""
    if sys.platform == "win32":
        import ctypes
        import winreg

        if not hasattr(ctypes.windll.ntdll, "wine_get_version"):
            return False
        path = rf"Software\Wine\AppDefaults\{os.path.basename(sys.executable)}\DllOverrides"
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, path) as key:
            try:
                winreg.QueryValueEx(key, "vcruntime140")
            except FileNotFoundError:
                winreg.SetValueEx(key, "vcruntime140", 0, winreg.REG_SZ, "native,builtin")
                return True
    return False

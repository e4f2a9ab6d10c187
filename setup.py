"""Compiles loops/ with Zig's C compiler, which comes from PyPI. pyproject.toml has everything else.

Every platform's library is built each time, so one wheel serves them all.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

SOURCE = Path("loops")
# Each library's name, as gpudec/_core/loops.py looks for it, and Zig's name for its platform.
TARGETS = {
    "linux-x86_64.so": "x86_64-linux-none",
    "linux-aarch64.so": "aarch64-linux-none",
    "windows-x86_64.dll": "x86_64-windows-gnu",
    "windows-aarch64.dll": "aarch64-windows-gnu",
    "macos-x86_64.dylib": "x86_64-macos.11.0",
    "macos-aarch64.dylib": "aarch64-macos.11.0",
}
FLAGS = ["-std=c11", "-O2", "-s", "-shared", "-fPIC", "-nostdlib", "-ffreestanding", "-fno-stack-protector", "-Wall"]
NO_MISSING_SYMBOLS = "-Wl,-z,defs"  # the other systems' linkers insist by themselves


class BuildWithLoops(build_py):
    def run(self) -> None:
        super().run()
        folder = SOURCE if self.editable_mode else Path(self.build_lib, "_gpudec_loops")
        with tempfile.TemporaryDirectory() as scratch:
            for name, target in TARGETS.items():
                compile_library(target, Path(scratch, name))
                self.copy_file(os.path.join(scratch, name), str(folder))


def compile_library(target: str, library: Path) -> None:
    command = [sys.executable, "-m", "ziglang", "cc", "-target", target, *FLAGS]
    if "linux" in target:
        command.append(NO_MISSING_SYMBOLS)
    caches = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(library.parent / "cache"))
    subprocess.run([*command, *sorted(SOURCE.glob("*.c")), "-o", library], check=True, env=os.environ | caches)


setup(
    packages=[*find_packages(include=["gpudec", "gpudec.*"]), "_gpudec_loops", "_gpudec_shaders"],
    cmdclass={"build_py": BuildWithLoops},
)

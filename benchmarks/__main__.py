import argparse
import compileall
import os
import platform
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import CHECKOUT, Bench, in_new_process

SECTIONS = (
    "decode",
    "containers",
    "discs",
    "export",
    "plugins",
    "patching",
    "packs",
    "scaling",
    "raw",
    "find",
    "screenshots",
    "viewer",
    "release",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Measure gpudec against its targets.")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument(
        "--textures",
        type=Path,
        default=CHECKOUT / "examples/textures",
        help="a folder to draw the workload from",
    )
    parser.add_argument(
        "--scale", type=float, default=1.0, help="shrink every workload by this factor, for a quick look"
    )
    parser.add_argument("--device", help="as for gpudec")
    parser.add_argument(
        "--release", type=Path, metavar="DIR", help="where `pip install --target` put an earlier gpudec"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")

    compileall.compile_dir(CHECKOUT / "gpudec", quiet=1)  # as installing does, so that no run is timed compiling it
    release = arguments.release.resolve() if arguments.release else None
    with tempfile.TemporaryDirectory(prefix="gpudec-benchmark-") as scratch:
        os.environ["GPUDEC_CACHE"] = os.path.join(os.devnull, "none")  # a section that measures it names its own
        bench = Bench(arguments.textures, Path(scratch), arguments.scale, arguments.device, release)
        print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
        print(f"OpenGL: {bench.renderer or 'none'}{'' if bench.has_hardware else ' (no hardware GPU)'}")
        for section in arguments.sections or SECTIONS:
            print(f"\n{section}", flush=True)
            in_new_process(import_module(f"benchmarks.{section}").run, bench)


if __name__ == "__main__":
    main()

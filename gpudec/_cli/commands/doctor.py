import json
from argparse import ArgumentParser, Namespace

from gpudec._cli import options
from gpudec._cli.terminal import Terminal
from gpudec._core.errors import BackendError
from gpudec._core.text import printable
from gpudec._scan.cache.store import SIZE_LIMIT, Cache


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--benchmark", action="store_true", help="also check every kernel, and time an export on each backend"
    )
    options.add_backend(parser)


def run(arguments: Namespace, terminal: Terminal) -> None:
    from gpudec._backend.diagnosis import diagnose

    diagnosis = diagnose(arguments.backend, arguments.device)
    facts, benchmark = diagnosis.as_json(), None
    cache = Cache()
    size = cache.size()
    facts["cache"] = {"folder": cache.folder, "bytes": size, "limit": SIZE_LIMIT}
    if not arguments.json:
        about_cache = f"Cache: {printable(cache.folder)}, {size / (1 << 20):,.0f} MiB of at most {SIZE_LIMIT >> 20:,}"
        print(*diagnosis.lines(), about_cache, sep="\n", flush=True)
    if arguments.benchmark:
        from gpudec._jobs.benchmark import run_benchmark

        benchmark = run_benchmark(arguments.backend, arguments.device)
        facts["benchmark"] = benchmark.as_json()
    if arguments.json:
        print(json.dumps(facts))
    elif benchmark:
        print(*benchmark.lines(), sep="\n")
    if diagnosis.failure:
        raise diagnosis.failure
    if benchmark and benchmark.has_failed:
        raise BackendError("the shaders failed on this driver; please report the lines above")

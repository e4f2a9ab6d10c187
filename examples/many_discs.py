"""Spreads discs over Dask workers, each with a Decoder of its own: pip install '.[dask]'

    python examples/many_discs.py OUT DISC... [--devices 0 1] [--scheduler ADDRESS]

Without a scheduler it starts a cluster on this machine. With one, the workers must see the same paths.
"""

import argparse
import threading
from itertools import cycle
from pathlib import Path

from distributed import Client, LocalCluster, Worker, WorkerPlugin, as_completed, get_worker

import gpudec


class Decoders(WorkerPlugin):
    """A GL context belongs to one thread, so each of a worker's threads makes its Decoder on first use."""

    name = "gpudec"

    def __init__(self, devices: dict[str, str | None]) -> None:
        self.devices = devices

    def setup(self, worker: Worker) -> None:
        self.device = self.devices.get(worker.address)
        self.local = threading.local()

    def decoder(self) -> gpudec.Decoder:
        if not hasattr(self.local, "decoder"):
            self.local.decoder = gpudec.Decoder(device=self.device)
        decoder: gpudec.Decoder = self.local.decoder
        return decoder


def export(source: Path, folder: Path) -> str:
    decoders: Decoders = get_worker().plugins[Decoders.name]  # type: ignore[assignment]
    decoder = decoders.decoder()
    errors: list[gpudec.Error] = []
    textures = gpudec.scan(source, on_error=errors.append)
    count = 0
    for count, decoded in enumerate(decoder.decode_many(textures, mips=False, on_error=errors.append), 1):
        gpudec.save(decoded, folder / f"{count:06}.png", overwrite=True)  # a task may be run again
    return "\n".join([*map(str, errors), f"{source}: {count} textures on {decoder.device}"])


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("out", type=Path)
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--devices", nargs="+", default=[None, None], help="from `gpudec doctor`, one for each worker")
    parser.add_argument("--scheduler")
    arguments = parser.parse_args()

    cluster = arguments.scheduler or LocalCluster(
        n_workers=len(arguments.devices),
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with Client(cluster) as client:
        client.register_plugin(Decoders(dict(zip(sorted(client.nthreads()), cycle(arguments.devices)))))
        folders = [arguments.out.resolve() / f"{number}-{path.name}" for number, path in enumerate(arguments.sources)]
        for future in as_completed(client.map(export, [path.resolve() for path in arguments.sources], folders)):
            print(future.result())
    if not arguments.scheduler:
        cluster.close()


if __name__ == "__main__":
    main()

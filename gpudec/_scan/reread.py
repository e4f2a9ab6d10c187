"""Fetches a texture's bytes again, for those who cannot keep a whole disc's in memory."""

from gpudec._model.origin import Origin
from gpudec._scan.sources import open_file


class Rereader:
    def read(self, origin: Origin, size: int) -> bytes:
        return open_file(origin.source).read(origin.start, size)

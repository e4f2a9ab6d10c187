"""Decodes, encodes and writes textures whose output names are settled."""

import os
from collections.abc import Iterator, Sequence

from gpudec._cpu.colours import as_rgba
from gpudec._cpu.decode import palette_of
from gpudec._decoder import Decoder
from gpudec._export import files, png
from gpudec._export.plan import Job, Outcome, Settings
from gpudec._model.errors import Error
from gpudec._model.texture import Decoded


def run(jobs: Sequence[Job], settings: Settings, decoder: Decoder) -> Iterator[Outcome]:
    """One outcome for each job, in order."""
    root = os.path.join(settings.folder, "")
    due = [[settings.overwrite or not os.path.isfile(root + name) for name in job.files] for job in jobs]
    textures = (job.texture for job, flags in zip(jobs, due, strict=True) if any(flags))
    decoded = decoder.decode_many(textures, alpha=settings.alpha, mips=settings.mips)
    for job, flags in zip(jobs, due, strict=True):
        written, error = [], None
        if any(flags):
            picture = next(decoded)
            try:
                for number, name in enumerate(job.files):
                    if flags[number]:
                        files.write(root + name, [_encode(picture, number, settings)])
                        written.append(name)
            except Error as failure:
                error = failure
        yield Outcome(written, flags.count(False), error)


def _encode(decoded: Decoded, number: int, settings: Settings) -> bytes:
    texture = decoded.texture
    if settings.indexed and texture._layout.texel.is_only_an_index:
        palette = palette_of(texture, decoded.alpha)
        assert palette is not None
        return png.indexed(texture.indices(number), as_rgba(palette)[: texture.palette_size], settings.compression)
    return png.rgba(decoded.levels[number], settings.compression)

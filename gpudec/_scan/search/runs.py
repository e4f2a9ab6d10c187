"""Short cuts for the commonest input: sound textures that need nothing else, alone or one after another."""

from collections.abc import Generator

from gpudec._containers.compression import Compression
from gpudec._core.errors import Error
from gpudec._core.layout import Layout
from gpudec._core.origin import Origin, join_member
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._files.registry import FILE_TYPES_BY_MAGIC
from gpudec._scan.context import CompressedRun, ScanContext
from gpudec._scan.search.signatures import BLOCK, Search

SMALLEST_ENTRY = 17
_MOST_HEADERS = 1024
_MOST_IN_A_RUN, _LARGEST_RUN = 32, 512 << 10  # entries, and bytes


def read_plain_texture(span: Span, origin: Origin) -> TextureRecord | None:
    """The texture at the span's start. None if anything else is there, or if it is damaged or lacks its palette."""
    try:
        for file_type in FILE_TYPES_BY_MAGIC.get(span.read(0, 4), ()):
            if file_type.holds != "texture":
                return None
            if parsed := file_type.read(span, origin, False):
                texture = next(iter(parsed.items), None)
                if not isinstance(texture, TextureRecord) or texture.origin is not origin:  # it is one of several
                    return None
                return None if texture.needs_palette else texture
    except Error:
        pass
    return None


def read_lone_texture(span: Span, origin: Origin) -> TextureRecord | None:
    """For the commonest file: one texture, and nothing else."""
    texture = read_plain_texture(span, origin) if span.size <= BLOCK else None
    return texture if texture and span.size - len(texture.data) < SMALLEST_ENTRY else None


class TextureRun:
    """Reads on from a match without searching, while each texture has a header that the search has accepted before."""

    def __init__(self, search: Search, context: ScanContext) -> None:
        self._search = search
        self._source = context.source
        self._prefix = join_member(context.member, "@")
        # Equal headers share a Layout, and hashing one is slow. Keeping it here keeps its id from being reused.
        self._accepted: dict[tuple[int, int], Layout] = {}
        self._doubted: tuple[int, TextureRecord] | None = None  # the texture that ended the last run, and its offset

    def read_after(self, match_start: int, match_end: int) -> Generator[TextureRecord, None, int]:
        """Returns where the last of them ends."""
        if self._doubted and self._doubted[0] == match_start and len(self._accepted) < _MOST_HEADERS:
            _, accepted = self._doubted
            self._accepted[id(accepted.layout), len(accepted.data)] = accepted.layout
        position = match_end
        while (start := self._search.skip_padding(position)) is not None:
            span = self._search.span.part(start)
            origin = Origin(self._source, self._prefix + hex(start), "", span.layers, span.start)
            texture = read_plain_texture(span, origin)
            if texture is None:
                break
            if (id(texture.layout), len(texture.data)) not in self._accepted:
                self._doubted = start, texture
                break
            yield texture
            position = start + len(texture.data)
        return position


def read_compressed_runs(
    compression: Compression, search: Search, context: ScanContext, position: int
) -> Generator[CompressedRun, None, int]:
    """Reads on from an entry's end without searching, while more of its kind follow. Returns where the last ends."""
    run: CompressedRun | None = None
    while (start := search.skip_padding(position)) is not None:
        rest = search.span.part(start)
        size = compression.size_in_a_run(rest)
        if size is None:
            break
        if run and (len(run.extents) == _MOST_IN_A_RUN or start + size - run.offset > _LARGEST_RUN):
            yield run
            run = None
        run = run or CompressedRun(compression, rest, start, [], context)
        run.extents.append((start - run.offset, size))
        position = start + size
    if run:
        yield run
    return position

"""What they all have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from gpudec._containers.placing import Placing, Splice
from gpudec._core.changes import Change
from gpudec._core.origin import Origin
from gpudec._core.span import Span
from gpudec._core.texture import TextureRecord
from gpudec._files.file_type import FileType
from gpudec._files.writers.writer import Blank, Writer

Pairs = Sequence[tuple[TextureRecord, TextureRecord]]  # each old texture, and the new one


class Reshaper(ABC):
    writer: Writer  # for its formats and sizes

    def size_problem(self, old: TextureRecord, blank: Blank) -> str | None:
        return self.writer.size_problem(blank)

    def refusal(self, old: TextureRecord) -> str | None:
        return None

    @abstractmethod
    def blank(self, old: TextureRecord, blank: Blank) -> TextureRecord:
        """With zeros for its texels, and as much of the old one's header as still holds."""

    def rebuilt(self, span: Span, pairs: Pairs) -> tuple[Placing, list[Change]]:
        """The file starts the span. Gives the new places of its parts, and the changes to its other headers."""
        ((old, new),) = pairs
        return Placing(span, [Splice.of_bytes(0, len(old.data), new.data)]), []


def parse_lone(file_type: FileType, data: bytes) -> TextureRecord:
    parsed = file_type.read(Span.from_bytes(data), Origin(""), False)
    assert parsed is not None
    (texture,) = parsed.items
    assert isinstance(texture, TextureRecord)
    return texture.with_data(data)

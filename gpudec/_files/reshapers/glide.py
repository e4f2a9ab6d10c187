""".3df, whose header says nothing but its size and format."""

from gpudec._core.texture import TextureRecord
from gpudec._files.glide import GLIDE_3DF
from gpudec._files.reshapers.reshaper import Reshaper, parse_lone
from gpudec._files.writers.glide import GlideWriter
from gpudec._files.writers.writer import Blank


class GlideReshaper(Reshaper):
    writer = GlideWriter()

    def blank(self, old: TextureRecord, blank: Blank) -> TextureRecord:
        return parse_lone(GLIDE_3DF, self.writer.write(blank))

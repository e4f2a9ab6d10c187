"""The one list of containers. The first that recognises a span gets it."""

from gpudec._containers.archives.afs import Afs
from gpudec._containers.archives.binpac import Binpac
from gpudec._containers.archives.bml import Bml
from gpudec._containers.archives.cpk import Cpk
from gpudec._containers.archives.img import Img
from gpudec._containers.archives.one import HeroesOne, ShadowOne
from gpudec._containers.archives.pak1 import Pak1
from gpudec._containers.archives.rarc import Rarc
from gpudec._containers.archives.u8 import U8
from gpudec._containers.archives.zip import Zip
from gpudec._containers.compressions.crilayla import Crilayla
from gpudec._containers.compressions.gzip import Gzip
from gpudec._containers.compressions.lzss import Lz01, Tales
from gpudec._containers.compressions.nintendo import BareLz, Imd5, TaggedLz, Yay0, Yaz0
from gpudec._containers.compressions.prs import BarePrs, Prsh, SizeFirstPrs
from gpudec._containers.container import Container
from gpudec._containers.discs.cd.cdi import Cdi
from gpudec._containers.discs.cd.cue_sheet import CueSheet
from gpudec._containers.discs.cd.lone import LoneImage
from gpudec._containers.discs.chd.container import Chd
from gpudec._containers.discs.cso import Cso
from gpudec._containers.discs.gamecube import GamecubeDisc
from gpudec._containers.discs.gamecube_ciso import GamecubeCiso
from gpudec._containers.discs.gcz import Gcz
from gpudec._containers.discs.iso.container import Iso9660
from gpudec._containers.discs.iso.cvm import Cvm
from gpudec._containers.discs.rvz import Rvz
from gpudec._containers.refused import REFUSED

BUILT_IN: list[Container] = [
    # These go by their first bytes.
    *(Prsh(), Afs(), Binpac(), Cvm(), Zip(), *REFUSED, Gzip(), GamecubeDisc(), CueSheet()),
    *(Chd(), Rvz("rvz"), Rvz("wia"), Gcz(), GamecubeCiso(), Cso()),
    *(Cpk(), Img(), ShadowOne(), Rarc(), U8()),
    *(Crilayla(), Lz01(), Yaz0(), Yay0(), TaggedLz(), Imd5()),
    # These look further in, where one of the above may hold another image.
    *(Cdi(), Iso9660(), LoneImage()),
    # These have no magic.
    *(HeroesOne(), Bml(), Pak1()),
    *(Tales(), BareLz(0x10), BareLz(0x11), BarePrs(), SizeFirstPrs()),
]

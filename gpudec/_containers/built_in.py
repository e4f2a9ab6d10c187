"""The one list of containers. The first that recognises a span gets it."""

from gpudec._containers.afs import Afs
from gpudec._containers.binpac import Binpac
from gpudec._containers.cd.cdi import Cdi
from gpudec._containers.cd.lone import LoneImage
from gpudec._containers.cd.sheet import Sheet
from gpudec._containers.chd.container import Chd
from gpudec._containers.container import Container
from gpudec._containers.cso import Cso
from gpudec._containers.cvm import Cvm
from gpudec._containers.gamecube import GamecubeDisc
from gpudec._containers.gzip import Gzip
from gpudec._containers.iso9660 import Iso9660
from gpudec._containers.prs.containers import BarePrs, Prsh, SizeFirstPrs
from gpudec._containers.refused import REFUSED
from gpudec._containers.zip import Zip

BUILT_IN: list[Container] = [
    # These go by their first bytes.
    *(Prsh(), Afs(), Binpac(), Cvm(), Zip(), *REFUSED, Chd(), Cso(), Gzip(), GamecubeDisc(), Sheet()),
    # These look further in, where one of the above may hold another image.
    *(Cdi(), Iso9660(), LoneImage()),
    # These have no magic.
    *(BarePrs(), SizeFirstPrs()),
]

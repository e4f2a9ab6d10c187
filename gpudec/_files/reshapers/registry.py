"""By the containers of their textures."""

from gpudec._files.reshapers.gamecube import BtiReshaper, TplReshaper, TxdReshaper
from gpudec._files.reshapers.glide import GlideReshaper
from gpudec._files.reshapers.reshaper import Reshaper
from gpudec._files.reshapers.sega import GvrReshaper, PvrReshaper, SvrReshaper
from gpudec._files.reshapers.tim2 import Tim2Reshaper

RESHAPERS: dict[str, Reshaper] = {
    **dict.fromkeys(("svr", "svm"), SvrReshaper()),
    **dict.fromkeys(("pvr", "pvm"), PvrReshaper()),
    **dict.fromkeys(("gvr", "gvm"), GvrReshaper()),
    "tim2": Tim2Reshaper(),
    "3df": GlideReshaper(),
    "bti": BtiReshaper(),
    "tpl": TplReshaper(),
    "txd": TxdReshaper(),
}

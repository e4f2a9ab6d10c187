"""The system's fonts. None is bundled."""

import os
import unicodedata
from functools import cache

_FOLDERS = (
    "/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts",
    "/System/Library/Fonts", "/Library/Fonts", "$WINDIR/Fonts",
)  # fmt: skip
# By file name, best first. Asking fontconfig could give a variable font, which Dear ImGui cannot read.
_LATIN = (
    "segoeui.ttf",
    "helvetica.ttc",
    "notosans-regular.ttf",
    "dejavusans.ttf",
    "liberationsans-regular.ttf",
    "arial.ttf",
)
_JAPANESE = (
    "notosanscjk-regular.ttc", "notosanscjkjp-regular.otf", "yugothm.ttc", "meiryo.ttc", "msgothic.ttc",
    "ヒラギノ角ゴシック w3.ttc", "arial unicode.ttf", "ipagp.ttf", "ipaexg.ttf", "vl-pgothic-regular.ttf",
    "takaopgothic.ttf", "droidsansfallbackfull.ttf", "droidsansfallback.ttf", "wqy-microhei.ttc", "wqy-zenhei.ttc",
)  # fmt: skip


def latin() -> str | None:
    return next(filter(None, map(_installed().get, _LATIN)), None)


def japanese() -> str | None:
    return next(filter(None, map(_installed().get, _JAPANESE)), None)


@cache
def _installed() -> dict[str, str]:
    found = {
        unicodedata.normalize("NFC", name).lower(): os.path.join(folder, name)
        for root in _FOLDERS
        for folder, _, names in os.walk(os.path.expanduser(os.path.expandvars(root)))
        for name in names
    }
    return {name: path for name, path in found.items() if name in _LATIN + _JAPANESE and os.access(path, os.R_OK)}

"""The clipboard's picture. GLFW gives only its text."""

import numpy as np

from gpudec._core.arrays import Rgba
from gpudec._core.errors import Error


def read_picture_or_files() -> Rgba | list[str]:
    from PIL import ImageGrab

    try:
        pasted = ImageGrab.grabclipboard()
        if not pasted:
            raise Error("The clipboard holds no picture")
        return pasted if isinstance(pasted, list) else np.asarray(pasted.convert("RGBA"))
    except NotImplementedError:
        raise Error("Pasting a picture needs xclip or wl-paste; install one, or drop the picture's file") from None
    except OSError as error:
        raise Error(f"Cannot read the clipboard's picture: {error}") from None

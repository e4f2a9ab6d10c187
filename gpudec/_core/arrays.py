"""Names for the kinds of array that packages pass to each other. Naming one does not load numpy."""

from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Bytes: TypeAlias = NDArray[np.uint8]
    Rgba: TypeAlias = NDArray[np.uint8]  # the last axis is R, G, B, A
    Colours: TypeAlias = NDArray[np.uint32]  # each is R, G, B, A as one little-endian word
    Values: TypeAlias = NDArray[np.unsignedinteger[Any]]  # texels or CLUT entries, as stored
    Positions: TypeAlias = NDArray[np.intp]
    Mask: TypeAlias = NDArray[np.bool_]
else:
    Bytes = Rgba = Colours = Values = Positions = Mask = Any

"""Names stored in archives, and the member paths made of them."""

from collections import Counter
from collections.abc import Sequence

from gpudec._core.text import printable


def stored_name(field: bytes) -> str:
    return field.partition(b"\0")[0].decode("cp932", "replace")


def member_steps(names: Sequence[str]) -> list[str]:
    """One distinct, printable step for each name: `#index` tells absent and repeated ones apart."""
    steps = [printable(name) for name in names]
    uses = Counter(steps)
    unclear = {step for step in steps if not step or uses[step] > 1}
    # A stored name may look just like one of those that get a number. Then it gets a number too.
    unclear |= {f"{step}#{index}" for index, step in enumerate(steps) if step in unclear}
    return [f"{step}#{index}" if step in unclear else step for index, step in enumerate(steps)]

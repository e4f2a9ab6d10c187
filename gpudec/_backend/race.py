"""How an export's `auto` chooses, batch by batch, between the shaders and numpy with ISA-L."""

from collections import deque

from gpudec._gpu.contexts.hardware import may_have_hardware

# Starting a device takes some tenths of a second of one core. A card soon repays that. A software renderer gains
# little at best, so it is tried only in a job where the loss would not show.
TEXELS_THAT_REPAY_A_CARD = 30_000_000
TEXELS_THAT_REPAY_SOFTWARE = 500_000_000

_TIME_FOR_RETRIES = 0.02  # the share that may be lost on the slower path, to see whether it still is
_FEWEST_BETWEEN_RETRIES = 4


def texels_that_repay_a_device() -> int:
    return TEXELS_THAT_REPAY_A_CARD if may_have_hardware() else TEXELS_THAT_REPAY_SOFTWARE


class Race:
    """Each worker has its own. Where a device cannot keep up with them all, waiting for it makes it the slower path
    for some, and so both paths work at once."""

    def __init__(self) -> None:
        # Seconds a texel. The better of the last two counts, as a batch may include compiling a kernel.
        self._shader_costs: deque[float] = deque(maxlen=2)
        self._host_costs: deque[float] = deque(maxlen=2)
        self._batches_since_retry = 0

    def next_is_for_shaders(self) -> bool:
        if len(self._shader_costs) < 2 or not self._host_costs:
            return len(self._shader_costs) < 2
        shader_cost, host_cost = min(self._shader_costs), min(self._host_costs)
        are_shaders_faster = shader_cost < host_cost
        batches_lost_by_retry = max(shader_cost, host_cost) / min(shader_cost, host_cost) - 1
        self._batches_since_retry += 1
        if self._batches_since_retry <= max(batches_lost_by_retry / _TIME_FOR_RETRIES, _FEWEST_BETWEEN_RETRIES):
            return are_shaders_faster
        self._batches_since_retry = 0
        return not are_shaders_faster

    def note(self, seconds: float, texels: int, *, on_shaders: bool) -> None:
        costs = self._shader_costs if on_shaders else self._host_costs
        costs.append(max(seconds, 1e-6) / texels)  # a coarse clock may not have moved

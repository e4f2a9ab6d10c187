"""The viewer without a display."""

import threading
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gpudec._gpu.device import open_drawing_device
from gpudec._viewer.viewer import Options, Viewer


class Headless:
    def __init__(self, options: Options, device: str | None = None) -> None:
        self._device = open_drawing_device(device)
        self._device.make_current()
        self.context = self._device.context
        self.woken = threading.Event()
        self.target = self.context.simple_framebuffer(options.size)
        self.target.use()
        self.viewer = Viewer(self.context, options, self.woken.set)

    def picture(self) -> NDArray[np.uint8]:
        """The view as RGBA, once the scan is over and everything on screen is decoded."""
        self.viewer.update()
        while not self.viewer.is_loaded or self.viewer.events.is_busy:
            if self.viewer.events.is_busy:
                self.viewer.draw(self.target)
            else:
                self.woken.wait(0.1)
                self.woken.clear()
            self.viewer.update()
        for _ in range(2):  # Dear ImGui lays a new window out in its first frame
            self.viewer.draw(self.target)
        self._device.check()
        width, height = self.target.size
        return np.frombuffer(self.target.read(components=4), np.uint8).reshape(height, width, 4)[::-1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.viewer.close()
        self._device.release()

"""A viewer without a display, worked as a user would."""

import time

from gpudec._viewer.events import LEFT


def share(image, colour):
    return (image[..., :3] == colour).all(axis=-1).mean()


class View:
    def __init__(self, headless):
        self.viewer, self.state, self.picture = headless.viewer, headless.viewer.state, headless.picture
        self._target = headless.target
        self._clock = 0
        self.picture()

    def press(self, *names):
        for name in names:
            self.viewer.events.key(name)
        return self.picture()

    def point(self, where):
        """At a point, or at the control of that name."""
        self.viewer.events.move(self.viewer.widgets.places[where].centre if isinstance(where, str) else where)
        return self.picture()

    def click(self, *places, button=LEFT, times=1, **modifiers):
        for where in places:
            self.point(where)
            self._clock += 10
            for is_down in (True, False) * times:
                self.viewer.events.button(button, is_down, self._clock, **modifiers)
            image = self.picture()
        return image

    def draw_until(self, holds):
        """Without waiting for the background's work, as `picture` does."""
        deadline = time.monotonic() + 30
        while True:
            self.viewer.update()
            self.viewer.draw(self._target)
            if holds() and not self.viewer.events.is_busy:
                return
            assert time.monotonic() < deadline

    def click_at_once(self, name):
        self.viewer.events.move(self.viewer.widgets.places[name].centre)
        for is_down in (True, False):
            self.viewer.events.button(LEFT, is_down, 0)
        self.draw_until(lambda: True)

    def middle(self, *names):
        x, y = map(int, self.state.stage.centre)
        return tuple(self.press(*names)[y, x, :3])

    def until(self, holds):
        deadline = time.monotonic() + 30
        while not holds(self.picture()):
            assert time.monotonic() < deadline
            time.sleep(0.02)

"""Draws textures: flat, on a plane, and into thumbnails."""

from typing import Any

import moderngl

from gpudec._core.arrays import Bytes
from gpudec._gpu import glsl
from gpudec._viewer.model.geometry import Rect, Screen
from gpudec._viewer.model.keys import BACKGROUNDS
from gpudec._viewer.model.state import State

LEVEL_TINTS = [
    (1.0, 0.2, 0.2), (1.0, 0.6, 0.1), (1.0, 1.0, 0.2), (0.2, 0.9, 0.3),
    (0.1, 0.9, 1.0), (0.2, 0.4, 1.0), (0.8, 0.3, 1.0), (1.0, 1.0, 1.0),
]  # fmt: skip
_WHOLE = (0.0, 0.0, 1.0, 1.0)


class _Quad:
    def __init__(self, context: moderngl.Context, fragment: str) -> None:
        self._program = context.program(glsl.source("viewer/quad.vert"), glsl.source(f"viewer/{fragment}"))
        self._vertices = context.vertex_array(self._program, [])

    def set(self, **uniforms: Any) -> None:
        for name, value in uniforms.items():
            self._program[name] = value

    def draw(self, texture: moderngl.Texture, **uniforms: Any) -> None:
        self.set(**uniforms)
        texture.use()
        self._vertices.render(moderngl.TRIANGLE_STRIP, vertices=4)


class Pictures:
    def __init__(self, context: moderngl.Context, state: State) -> None:
        self._context = context
        self._state = state
        self._level, self._plane, self._shrink, self._highlight = (
            _Quad(context, f"{name}.frag") for name in ("level", "plane", "shrink", "highlight")
        )
        self._plane.set(tints=LEVEL_TINTS)

    def begin(self) -> None:
        look = self._state.look
        background = list(BACKGROUNDS.values())[look.background]
        for quad in (self._level, self._plane):
            quad.set(channel=look.channel, background=background, checker_size=self._state.screen.px(8))

    def thumbnail(self, texture: moderngl.Texture, rect: Rect) -> None:
        self._level.draw(texture, corners=_clip_space(rect, self._state.screen), uv_corners=_WHOLE, level=0)

    def level(self, texture: moderngl.Texture, level: int, rect: Rect) -> None:
        state = self._state
        linear = moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR
        texture.filter = linear if state.look.linear else (moderngl.NEAREST_MIPMAP_NEAREST, moderngl.NEAREST)
        self._on_stage(self._level, texture, rect, level=level)

    def highlight(self, indices: Bytes, lit: int, rect: Rect) -> None:
        height, width = indices.shape
        texture = self._context.texture((width, height), 1, indices.tobytes(), dtype="u1")
        self._context.enable(moderngl.BLEND)
        self._on_stage(self._highlight, texture, rect, lit=lit)
        self._context.disable(moderngl.BLEND)
        texture.release()

    def _on_stage(self, quad: _Quad, texture: moderngl.Texture, rect: Rect, **uniforms: Any) -> None:
        """Drawn only where it shows, as a far zoom would put its corners past what a float holds well."""
        state, stage = self._state, self._state.stage
        texture.repeat_x = texture.repeat_y = state.is_tiling
        shown = stage if state.is_tiling else _overlap(rect, stage)
        uv = (
            (shown.x - rect.x) / rect.width, (shown.y - rect.y) / rect.height,
            (shown.right - rect.x) / rect.width, (shown.bottom - rect.y) / rect.height,
        )  # fmt: skip
        quad.draw(texture, corners=_clip_space(shown, state.screen), uv_corners=uv, **uniforms)

    def plane(self, texture: moderngl.Texture, level_count: int) -> None:
        state, stage, camera = self._state, self._state.stage, self._state.camera
        texture.filter = moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR
        texture.repeat_x = texture.repeat_y = True
        sky = stage.height // 8
        ground = Rect(stage.x, stage.y + sky, stage.width, stage.height - sky)
        half = ground.width / ground.height / 2
        texels = 1.5 * ground.height / camera.zoom
        self._plane.draw(
            texture,
            corners=_clip_space(ground, state.screen),
            uv_corners=(-half, 0.01, half, 1.0),
            repeats=(texels / texture.width, texels / texture.height),
            travel=(camera.centre[0] / texture.width, camera.centre[1] / texture.height),
            last_level=level_count - 1,
            tint_strength=0.45 if state.look.tint else 0.0,
        )

    def shrunk(self, texture: moderngl.Texture, side: int) -> moderngl.Texture:
        """A thumbnail of level 0, which takes the texture's place. Stored mips may show something else."""
        if max(texture.size) > side:
            fitted = Rect(0, 0, side, side).fit(*texture.size)
            large, texture = texture, self._context.texture((int(fitted.width), int(fitted.height)), 4)
            large.build_mipmaps()
            before, target = self._context.fbo, self._context.framebuffer(texture)
            target.use()
            self._shrink.draw(large, corners=(-1, -1, 1, 1), uv_corners=_WHOLE)
            before.use()  # or moderngl would bind the released one again
            target.release()
            large.release()
        texture.filter = moderngl.LINEAR, moderngl.NEAREST
        texture.repeat_x = texture.repeat_y = False
        return texture


def _overlap(a: Rect, b: Rect) -> Rect:
    x, y = max(a.x, b.x), max(a.y, b.y)
    return Rect(x, y, max(min(a.right, b.right) - x, 0), max(min(a.bottom, b.bottom) - y, 0))


def _clip_space(rect: Rect, screen: Screen) -> tuple[float, float, float, float]:
    across, down = 2 / screen.width, 2 / screen.height
    return rect.x * across - 1, 1 - rect.y * down, rect.right * across - 1, 1 - rect.bottom * down

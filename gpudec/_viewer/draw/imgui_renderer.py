"""Dear ImGui's draw data through moderngl. Its stock renderer would need PyOpenGL."""

import ctypes

import moderngl
from slimgui import imgui

from gpudec._gpu import glsl
from gpudec._viewer.model.geometry import Screen

_BLEND = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE  # the window stays opaque


class ImguiRenderer:
    def __init__(self, context: moderngl.Context) -> None:
        # With these, glyphs are rasterised on demand at any size, and a list may pass 65,536 vertices.
        imgui.get_io().backend_flags |= (
            imgui.BackendFlags.RENDERER_HAS_TEXTURES | imgui.BackendFlags.RENDERER_HAS_VTX_OFFSET
        )
        self._context = context
        self._program = context.program(glsl.source("viewer/overlay.vert"), glsl.source("viewer/overlay.frag"))
        self._vertices = context.buffer(reserve=4, dynamic=True)
        self._indices = context.buffer(reserve=4, dynamic=True)
        self._atlases: dict[int, moderngl.Texture] = {}
        self.images: dict[int, moderngl.Texture] = {}  # others that this frame shows

    def draw(self, data: imgui.DrawData, screen: Screen) -> None:
        for atlas in data.textures or ():
            self._update(atlas)
        context = self._context
        self._program["screen_size"] = screen.width, screen.height
        context.enable(moderngl.BLEND)
        context.blend_func = _BLEND  # type: ignore[assignment]
        for shapes in data.commands_lists:
            vertices = ctypes.string_at(shapes.vtx_buffer_data, shapes.vtx_buffer_size * imgui.VERTEX_SIZE)
            indices = ctypes.string_at(shapes.idx_buffer_data, shapes.idx_buffer_size * imgui.INDEX_SIZE)
            _refill(self._indices, indices)
            array, first_vertex = None, -1
            for command in shapes.commands:
                if command.vtx_offset != first_vertex:  # moderngl has no base vertex
                    first_vertex = command.vtx_offset
                    _refill(self._vertices, vertices[first_vertex * imgui.VERTEX_SIZE :])
                layout = [(self._vertices, "2f 2f 4f1", "position", "glyph_uv", "ink")]
                array = array or context.vertex_array(self._program, layout, self._indices, imgui.INDEX_SIZE)
                left, top, right, bottom = map(int, command.clip_rect)
                if right > left and bottom > top and command.elem_count:
                    context.scissor = left, screen.height - bottom, right - left, bottom - top
                    number = command.tex_ref.get_tex_id()
                    (self._atlases.get(number) or self.images[number]).use()
                    array.render(moderngl.TRIANGLES, command.elem_count, first=command.idx_offset)
            if array:
                array.release()
        context.scissor = 0, 0, screen.width, screen.height
        context.disable(moderngl.BLEND)
        self.images.clear()

    def _update(self, atlas: imgui.TextureData) -> None:
        if atlas.status == imgui.TextureStatus.WANT_CREATE:
            texture = self._context.texture((atlas.width, atlas.height), 4, atlas.get_pixels())
            self._atlases[texture.glo] = texture
            atlas.set_tex_id(texture.glo)
            atlas.set_status(imgui.TextureStatus.OK)
        elif atlas.status == imgui.TextureStatus.WANT_UPDATES:
            self._atlases[atlas.get_tex_id()].write(atlas.get_pixels())
            atlas.set_status(imgui.TextureStatus.OK)
        elif atlas.status == imgui.TextureStatus.WANT_DESTROY and atlas.unused_frames:
            self._atlases.pop(atlas.get_tex_id()).release()
            atlas.set_tex_id(0)
            atlas.set_status(imgui.TextureStatus.DESTROYED)


def _refill(buffer: moderngl.Buffer, data: bytes) -> None:
    buffer.orphan(max(len(data), 4))
    buffer.write(data)

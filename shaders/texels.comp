#version 430
#if WIDE_STORES
#extension GL_ARB_gpu_shader_int64 : require
#endif
// Decodes levels of one format and texel order, a work group to each tile. The host defines the format's
// constants, which common/unpack.glsl and common/colour.glsl list, and names the function for one tile.

layout(local_size_x = GROUP_SIZE) in;

#include "common/job.glsl"
#include "common/unpack.glsl"
#include "common/colour.glsl"
#include "common/clut.glsl"
#include "common/output.glsl"
#include "common/rows.glsl"
#include CONSOLE
#include "common/defaults.glsl"

void main() { DECODE_TILE(this_job()); }

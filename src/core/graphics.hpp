// The runtime's OpenGL, EGL and VDPAU functions. graphics_types/ stands in for the system headers.
#pragma once

// On Arm, NVIDIA's header expects this one to have been included.
#include <GL/gl.h>

#include <cuda_gl_interop.h>
#ifndef _WIN32
#include <cuda_egl_interop.h>
#include <cuda_vdpau_interop.h>
#endif

// The few OpenGL types that CUDA's interop header names, so that the build needs no GL package.
#pragma once

typedef unsigned int GLenum;
typedef unsigned int GLuint;

// The few OpenGL types that CUDA's interop header names, so that the build needs no GL package.
#pragma once

// On Arm, that header takes this macro as proof that OpenGL has been included.
#define GL_VERSION 0x1F02

typedef unsigned int GLenum;
typedef unsigned int GLuint;

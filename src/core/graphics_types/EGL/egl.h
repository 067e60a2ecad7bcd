// The one EGL type that CUDA's interop header names, so that the build needs no EGL package.
#pragma once

typedef int EGLint;

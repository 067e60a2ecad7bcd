// The EGL extension handles that CUDA's interop header names.
#pragma once

typedef void* EGLImageKHR;
typedef void* EGLStreamKHR;
typedef void* EGLSyncKHR;

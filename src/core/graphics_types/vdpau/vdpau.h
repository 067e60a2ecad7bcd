// The few VDPAU types that CUDA's interop header names, so that the build needs no VDPAU package.
#pragma once

typedef unsigned int VdpDevice;
typedef unsigned int VdpOutputSurface;
typedef unsigned int VdpVideoSurface;
typedef int VdpGetProcAddress(VdpDevice device, unsigned int function_id, void** function);

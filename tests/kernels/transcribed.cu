// The device code that tests/differential asks the runtime about.
namespace cublas_lazy::test {

__global__ void idle() {}
__device__ char variable[256];

const void* idle_kernel() { return reinterpret_cast<const void*>(idle); }
const void* device_variable() { return variable; }

}  // namespace cublas_lazy::test

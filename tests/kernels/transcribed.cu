// The device code that tests/differential asks the runtime about.
namespace cublas_lazy::test {

__global__ void idle() {}
__global__ void add(int* total, int term) { atomicAdd(total, term); }
__global__ void sample(float* output, cudaTextureObject_t texture, float x, float y) {
  *output = tex2D<float>(texture, x, y);
}
__global__ void fetch(int* output, cudaTextureObject_t texture, int index) {
  *output = tex1Dfetch<int2>(texture, index).y;
}
__global__ void paint(cudaSurfaceObject_t surface, float value) {
  surf2Dwrite(value, surface, 4, 2);
}
__global__ void count_down(int* left, cudaGraphConditionalHandle condition) {
  cudaGraphSetConditional(condition, --*left > 0 ? 1 : 0);
}
__device__ char variable[256];
__global__ void mark_variable() { variable[5] = 77; }

const void* idle_kernel() { return reinterpret_cast<const void*>(idle); }
const void* adding_kernel() { return reinterpret_cast<const void*>(add); }
const void* sampling_kernel() { return reinterpret_cast<const void*>(sample); }
const void* fetching_kernel() { return reinterpret_cast<const void*>(fetch); }
const void* painting_kernel() { return reinterpret_cast<const void*>(paint); }
const void* counting_kernel() { return reinterpret_cast<const void*>(count_down); }
const void* marking_kernel() { return reinterpret_cast<const void*>(mark_variable); }
const void* device_variable() { return variable; }

}  // namespace cublas_lazy::test

// Arrays, textures, surfaces, and copies in three dimensions.
#include <array>
#include <numeric>
#include <utility>

#include "tests/differential/script.hpp"

namespace cublas_lazy::test {
namespace {

constexpr cudaChannelFormatDesc one_float{32, 0, 0, 0, cudaChannelFormatKindFloat};

std::vector<float> counting(size_t count) {
  std::vector<float> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  return numbers;
}

std::string text_of(const cudaChannelFormatDesc& channel) {
  return concat(channel.x, " ", channel.y, " ", channel.z, " ", channel.w, " ", int{channel.f});
}

void formats(Script& script) {
  const std::array<std::array<int, 4>, 14> all_bits{{{8},
                                                     {8, 8},
                                                     {8, 8, 8},
                                                     {8, 8, 8, 8},
                                                     {16},
                                                     {16, 16},
                                                     {16, 16, 16},
                                                     {16, 16, 16, 16},
                                                     {32},
                                                     {32, 32, 32, 32},
                                                     {8, 16},
                                                     {0, 8},
                                                     {10, 10, 10, 2},
                                                     {}}};
  for (int kind = 0; kind < 33; ++kind) {
    for (const auto& [x, y, z, w] : all_bits) {
      cudaChannelFormatDesc channel{x, y, z, w, static_cast<cudaChannelFormatKind>(kind)};
      script.context = text_of(channel);
      cudaArray_t array = nullptr;
      CHECK(cudaMallocArray(&array, &channel, 16, 8, 0));
      if (array == nullptr) continue;
      cudaExtent extent{};
      WORKS(cudaArrayGetInfo(&channel, &extent, nullptr, array));
      script.note("it is", concat(text_of(channel), " ", extent.width, " ", extent.height, " ",
                                  extent.depth));
      cudaFreeArray(array);
    }
  }
  script.context.clear();
}

void allocations(Script& script) {
  cudaArray_t array = nullptr;
  cudaMipmappedArray_t levels = nullptr;
  cudaChannelFormatDesc channel{};
  cudaExtent extent{};
  unsigned flags = 0;
  CHECK(cudaMallocArray(&array, &one_float, 0, 8, 0));
  CHECK(cudaMallocArray(&array, nullptr, 8, 8, 0));
  CHECK(cudaMallocArray(nullptr, &one_float, 8, 8, 0));
  CHECK(cudaMallocArray(&array, &one_float, 8, 8, cudaArrayLayered));
  CHECK(cudaMalloc3DArray(&array, &one_float, {8, 0, 8}, 0));
  CHECK(cudaMalloc3DArray(&array, &one_float, {8, 4, 6}, cudaArrayCubemap));
  WORKS(cudaMalloc3DArray(&array, &one_float, {8, 8, 6}, cudaArrayCubemap));
  WORKS(cudaArrayGetInfo(nullptr, &extent, &flags, array));
  WORKS(cudaGetChannelDesc(&channel, array));
  HOLDS(extent.depth == 6 && flags == cudaArrayCubemap && channel.x == 32);
  WATCH(cudaFreeArray(std::exchange(array, nullptr)));
  CHECK(cudaFreeArray(nullptr));
  CHECK(cudaGetChannelDesc(&channel, nullptr));
  CHECK(cudaArrayGetInfo(&channel, &extent, &flags, nullptr));

  WORKS(cudaMallocMipmappedArray(&levels, &one_float, {16, 16, 0}, 3, 0));
  WORKS(cudaGetMipmappedArrayLevel(&array, levels, 2));
  WORKS(cudaArrayGetInfo(nullptr, &extent, nullptr, array));
  HOLDS(extent.width == 4);
  CHECK(cudaGetMipmappedArrayLevel(&array, levels, 3));
  WORKS(cudaFreeMipmappedArray(levels));
  CHECK(cudaFreeMipmappedArray(nullptr));

  cudaArraySparseProperties sparse{};
  cudaArrayMemoryRequirements needs{};
  for (const unsigned kind : {cudaArraySparse, cudaArrayDeferredMapping}) {
    WORKS(cudaMallocArray(&array, &one_float, 512, 512, kind));
    WORKS(cudaMallocMipmappedArray(&levels, &one_float, {512, 512, 0}, 2, kind));
    CHECK(cudaArrayGetSparseProperties(&sparse, array));
    CHECK(cudaMipmappedArrayGetSparseProperties(&sparse, levels));
    HOLDS(kind != cudaArraySparse || sparse.tileExtent.width > 0);
    CHECK(cudaArrayGetMemoryRequirements(&needs, array, 0));
    CHECK(cudaMipmappedArrayGetMemoryRequirements(&needs, levels, 0));
    cudaArray_t plane = nullptr;
    CHECK(cudaArrayGetPlane(&plane, array, 0));
    cudaFreeArray(array);
    cudaFreeMipmappedArray(levels);
  }
  HOLDS(needs.size >= size_t{512} * 512 * 4);
  size_t width = 0;
  WORKS(cudaDeviceGetTexture1DLinearMaxWidth(&width, &one_float, 0));
  NOTE(width);
}

void array_copies(Script& script) {
  const std::vector<float> host = counting(64);
  std::vector<float> back(64);
  cudaArray_t wide = nullptr;
  cudaArray_t narrow = nullptr;
  float* device = nullptr;
  cudaMallocArray(&wide, &one_float, 8, 8, 0);
  cudaMallocArray(&narrow, &one_float, 5, 12, 0);
  cudaMalloc(reinterpret_cast<void**>(&device), 256);
  WATCH(cudaMemcpy2DToArray(wide, 0, 0, host.data(), 32, 32, 8, in));
  WATCH(cudaMemcpy2DArrayToArray(narrow, 4, 1, wide, 8, 2, 12, 3, within));
  WATCH(cudaMemcpy2DFromArray(back.data(), 20, narrow, 4, 1, 12, 3, out));
  HOLDS(back[0] == 18 && back[12] == 36);
  WATCH(cudaMemcpy2DFromArrayAsync(device, 36, wide, 4, 0, 8, 2, within, nullptr));
  WATCH(cudaMemcpy2DToArrayAsync(narrow, 0, 0, device, 36, 8, 2, cudaMemcpyDefault, nullptr));
  WATCH(cudaMemcpyFromArray(back.data(), narrow, 0, 1, 8, out));
  HOLDS(back[0] == 9 && back[1] == 10);

  // These run on from row to row.
  WATCH(cudaMemcpyToArray(wide, 12, 1, host.data(), 160, in));
  WORKS(cudaMemcpyArrayToArray(narrow, 8, 0, wide, 12, 1, 160, within));
  WATCH(cudaMemcpyFromArrayAsync(device, narrow, 8, 0, 160, within, nullptr));
  WATCH(cudaMemcpyToArrayAsync(wide, 0, 0, device, 160, within, nullptr));
  WORKS(cudaMemcpyFromArray(back.data(), wide, 0, 0, 160, cudaMemcpyDefault));
  HOLDS(std::equal(back.begin(), back.begin() + 40, host.begin()));

  CHECK(cudaMemcpy2DToArray(wide, 0, 0, host.data(), 16, 32, 2, in));
  CHECK(cudaMemcpy2DToArray(wide, 0, 0, host.data(), 16, 32, 1, in));
  CHECK(cudaMemcpy2DToArray(wide, 4, 0, host.data(), 32, 32, 2, in));
  CHECK(cudaMemcpy2DToArray(wide, 0, 0, host.data(), 32, 32, 2, out));
  CHECK(cudaMemcpy2DToArray(wide, 0, 0, host.data(), 32, 0, 2, in));
  CHECK(cudaMemcpy2DToArray(nullptr, 0, 0, host.data(), 32, 32, 2, in));
  CHECK(cudaMemcpy2DFromArray(back.data(), 32, wide, 0, 0, 32, 2, in));
  CHECK(cudaMemcpy2DFromArray(nullptr, 32, wide, 0, 0, 32, 2, out));
  CHECK(cudaMemcpy2DArrayToArray(narrow, 0, 0, wide, 0, 0, 4, 1, in));
  CHECK(cudaMemcpyToArray(wide, 0, 7, host.data(), 36, in));
  CHECK(cudaMemcpyToArray(wide, 0, 0, host.data(), 0, in));
  cudaFreeArray(wide);
  cudaFreeArray(narrow);
  cudaFree(device);
}

void volumes(Script& script) {
  std::vector<float> host = counting(size_t{6} * 5 * 4);
  const cudaPitchedPtr on_host{host.data(), 24, 6, 5};
  cudaPitchedPtr device{};
  cudaArray_t array = nullptr;
  CHECK(cudaMalloc3D(&device, {24, 0, 4}));
  WORKS(cudaMalloc3D(&device, {24, 5, 4}));
  HOLDS(device.xsize == 24 && device.ysize == 5 && device.pitch >= 24);
  cudaMalloc3DArray(&array, &one_float, {6, 5, 4}, 0);
  WATCH(cudaMemset3D(device, 0, {24, 5, 4}));
  WATCH(cudaMemset3DAsync(device, 0x40, {4, 2, 3}, nullptr));
  CHECK(cudaMemset3D(device, 0, {0, 5, 4}));
  CHECK(cudaMemset3D(device, 0, {4096, 2, 2}));
  CHECK(cudaMemset3D({device.ptr, device.pitch, 24, 1}, 0, {24, 2, 2}));

  // Beside an array, a place in linear memory counts elements too.
  const cudaMemcpy3DParms into{nullptr, {1, 1, 1}, on_host, array, {2, 0, 1}, {}, {3, 2, 2}, in};
  WATCH(cudaMemcpy3D(&into));
  const cudaMemcpy3DPeerParms across{array,     {2, 0, 1}, {}, 0,        nullptr,
                                     {2, 3, 2}, device,    0,  {3, 2, 2}};
  WATCH(cudaMemcpy3DPeer(&across));
  WATCH(cudaMemcpy3DPeerAsync(&across, nullptr));
  std::vector<float> back(host.size());
  const cudaMemcpy3DParms home{nullptr,    {}, device, nullptr, {}, {back.data(), 24, 6, 5},
                               {24, 5, 4}, out};
  WATCH(cudaMemcpy3DAsync(&home, nullptr));
  HOLDS(back[2 * 30 + 3 * 6 + 2] == 37 && back[3 * 30 + 4 * 6 + 4] == 75);
  HOLDS(back[2 * 30 + 6] > 3 && back[2 * 30 + 12] == 0 && back[90] == 0);

  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaMemcpy3DParms found{};
  cudaGraphCreate(&graph, 0);
  WORKS(cudaGraphAddMemcpyNode(&node, graph, nullptr, 0, &into));
  WORKS(cudaGraphMemcpyNodeGetParams(node, &found));
  HOLDS(found.srcPos.x == 1 && found.dstPos.x == 2 && found.extent.width == 3 &&
        found.dstArray == array && found.kind == in);
  cudaGraphDestroy(graph);

  const auto spoilt = [&](const char* how, cudaMemcpy3DParms copy,
                          void (*spoil)(cudaMemcpy3DParms&)) {
    spoil(copy);
    script.check(how, [&] { return cudaMemcpy3D(&copy); });
  };
  spoilt("empty", into, [](cudaMemcpy3DParms& copy) { copy.extent.depth = 0; });
  spoilt("both ends", into, [](cudaMemcpy3DParms& copy) { copy.dstPtr = copy.srcPtr; });
  spoilt("no end", into, [](cudaMemcpy3DParms& copy) { copy.dstArray = nullptr; });
  spoilt("wrong kind", into, [](cudaMemcpy3DParms& copy) { copy.kind = out; });
  spoilt("unknown kind", home,
         [](cudaMemcpy3DParms& copy) { copy.kind = static_cast<cudaMemcpyKind>(7); });
  spoilt("short pitch", home, [](cudaMemcpy3DParms& copy) { copy.dstPtr.pitch = 8; });
  spoilt("low planes", home, [](cudaMemcpy3DParms& copy) { copy.dstPtr.ysize = 2; });
  spoilt("past the array", into, [](cudaMemcpy3DParms& copy) { copy.dstPos.z = 3; });
  CHECK(cudaMemcpy3D(nullptr));
  cudaFreeArray(array);
  cudaFree(device.ptr);
}

void textures(Script& script) {
  const std::vector<float> host = counting(64);
  float* output = nullptr;
  cudaMalloc(reinterpret_cast<void**>(&output), 4096);
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  cudaMallocArray(&resource.res.array.array, &one_float, 8, 8, cudaArraySurfaceLoadStore);
  cudaArray_t array = resource.res.array.array;
  cudaMemcpy2DToArray(array, 0, 0, host.data(), 32, 32, 8, in);

  cudaSurfaceObject_t surface = 0;
  cudaResourceDesc found{};
  WORKS(cudaCreateSurfaceObject(&surface, &resource));
  WORKS(launch(painting_kernel(), surface, 100.0F));
  WORKS(cudaGetSurfaceObjectResourceDesc(&found, surface));
  HOLDS(found.res.array.array == array);
  WORKS(cudaDestroySurfaceObject(surface));

  cudaTextureDesc how{};
  how.addressMode[0] = cudaAddressModeBorder;
  how.addressMode[1] = cudaAddressModeWrap;
  how.borderColor[0] = -5;
  how.filterMode = cudaFilterModeLinear;
  how.normalizedCoords = 1;
  cudaResourceViewDesc view{};
  view.format = cudaResViewFormatFloat1;
  view.width = view.height = 8;
  cudaTextureObject_t texture = 0;
  WORKS(cudaCreateTextureObject(&texture, &resource, &how, &view));
  WORKS(launch(sampling_kernel(), output, texture, 1.0F / 8, 1 + 2.5F / 8));
  WORKS(launch(sampling_kernel(), output + 1, texture, -1.0F, 0.5F));
  HOLDS(read(output) == 58 && read(output + 1) == -5);
  WORKS(cudaGetTextureObjectResourceViewDesc(&(view = {}), texture));
  WORKS(cudaGetTextureObjectTextureDesc(&(how = {}), texture));
  HOLDS(view.width == 8 && how.normalizedCoords == 1 &&
        how.addressMode[0] == cudaAddressModeBorder);
  WORKS(cudaDestroyTextureObject(texture));
  cudaFreeArray(array);

  const std::array pairs{1, 2, 3, 4};
  cudaMemcpy(output + 128, pairs.data(), sizeof pairs, in);
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {output + 128, {32, 32, 0, 0, cudaChannelFormatKindSigned}, 16};
  WORKS(cudaCreateTextureObject(&texture, &resource, &(how = {}), nullptr));
  WORKS(launch(fetching_kernel(), output, texture, 1));
  WORKS(cudaGetTextureObjectResourceDesc(&found, texture));
  HOLDS(read(reinterpret_cast<int*>(output)) == 4 && found.res.linear.desc.y == 32 &&
        found.res.linear.sizeInBytes == 16);
  cudaDestroyTextureObject(texture);
  CHECK(cudaCreateTextureObject(&texture, nullptr, &how, nullptr));
  CHECK(cudaCreateSurfaceObject(&surface, &resource));

  resource.resType = cudaResourceTypePitch2D;
  for (const cudaChannelFormatDesc channel :
       {one_float,
        {16, 0, 0, 0, cudaChannelFormatKindFloat},
        {8, 0, 0, 0, cudaChannelFormatKindUnsigned},
        {32, 0, 0, 0, cudaChannelFormatKindSigned},
        {8, 0, 0, 0, cudaChannelFormatKindUnsignedNormalized8X1}}) {
    for (int modes = 0; modes < 4; ++modes) {
      script.context = concat(text_of(channel), " modes ", modes);
      resource.res.pitch2D = {output + 128, channel, 4, 2, 512};
      how = {};
      how.readMode = static_cast<cudaTextureReadMode>(modes % 2);
      how.filterMode = static_cast<cudaTextureFilterMode>(modes / 2);
      CHECK(cudaCreateTextureObject(&(texture = 0), &resource, &how, nullptr));
      if (texture == 0) continue;
      WORKS(cudaGetTextureObjectTextureDesc(&how, texture));
      launch(sampling_kernel(), output, texture, 0.5F, 0.5F);
      script.note("it reads", concat(int{how.readMode}, " ", read(reinterpret_cast<int*>(output))));
      cudaDestroyTextureObject(texture);
    }
  }
  script.context.clear();
  cudaFree(output);
}

}  // namespace

void script_arrays(Script& script) {
  for (auto* part : {formats, allocations, array_copies, volumes, textures}) part(script);
}

}  // namespace cublas_lazy::test

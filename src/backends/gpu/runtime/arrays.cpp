// Arrays, and the texture objects that read them.
#include "src/backends/gpu/runtime/pass_on.hpp"

namespace cublas_lazy::builtin {
namespace {

int allocate_3d_array(cudaArray_t* array, const cudaChannelFormatDesc* channel, cudaExtent extent,
                      unsigned flags) {
  require_output(static_cast<void*>(array));
  enter_context();
  const driver::CUDA_ARRAY3D_DESCRIPTOR description = array_of(channel, extent, flags);
  return pass_on(driver::cuArray3DCreate_v2, array, &description);
}

int allocate_array(cudaArray_t* array, const cudaChannelFormatDesc* channel, size_t width,
                   size_t height, unsigned flags) {
  return allocate_3d_array(array, channel, {width, height, 0}, flags);
}

int allocate_mipmapped_array(cudaMipmappedArray_t* array, const cudaChannelFormatDesc* channel,
                             cudaExtent extent, unsigned levels, unsigned flags) {
  require_output(static_cast<void*>(array));
  enter_context();
  const driver::CUDA_ARRAY3D_DESCRIPTOR description = array_of(channel, extent, flags);
  return pass_on(driver::cuMipmappedArrayCreate, array, &description, levels);
}

template <auto& destroy, class Array>
int free_array(Array array) {
  enter_context();
  return array != nullptr ? pass_on(destroy, array) : 0;
}

int array_info(cudaChannelFormatDesc* channel, cudaExtent* extent, unsigned* flags,
               cudaArray_t array) {
  enter_context();
  const driver::CUDA_ARRAY3D_DESCRIPTOR found = describe_array(array);
  if (channel != nullptr) *channel = channel_of({found.Format, found.NumChannels});
  if (extent != nullptr) *extent = {found.Width, found.Height, found.Depth};
  if (flags != nullptr) *flags = found.Flags;
  return 0;
}

int channel_of_array(cudaChannelFormatDesc* channel, cudaArray_const_t array) {
  require_output(channel);
  return array_info(channel, nullptr, nullptr, const_cast<cudaArray_t>(array));
}

int widest_linear_texture(size_t* width, const cudaChannelFormatDesc* channel, int ordinal) {
  const driver::CUDA_ARRAY3D_DESCRIPTOR of = array_of(channel, {}, 0);
  return pass_on(driver::newer::cuDeviceGetTexture1DLinearMaxWidth, width, of.Format,
                 of.NumChannels, device_handle(ordinal));
}

cudaChannelFormatDesc channel_of_resource(const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeLinear) return resource.res.linear.desc;
  if (resource.resType == cudaResourceTypePitch2D) return resource.res.pitch2D.desc;
  require(resource.resType == cudaResourceTypeArray ||
              resource.resType == cudaResourceTypeMipmappedArray,
          cudaErrorInvalidValue, "the type of resource is not known");
  cudaArray_t array = resource.res.array.array;
  if (resource.resType == cudaResourceTypeMipmappedArray)
    check(pass_on(driver::cuMipmappedArrayGetLevel, &array, resource.res.mipmap.mipmap, 0U),
          "the array is not valid");
  cudaChannelFormatDesc channel{};
  channel_of_array(&channel, array);
  return channel;
}

bool has_integers(const cudaChannelFormatDesc& channel) {
  return channel.f == cudaChannelFormatKindSigned || channel.f == cudaChannelFormatKindUnsigned;
}

// The bits of the driver's flags.
constexpr unsigned reads_as_integer = 0x01;
constexpr unsigned has_normalised_coordinates = 0x02;
constexpr unsigned is_srgb = 0x10;
constexpr unsigned has_exact_trilinear = 0x20;
constexpr unsigned is_seamless = 0x40;

/// Null for the structs that lack it: the oldest, and the plain one of 11.8.
template <class Texture>
auto seamless_flag_in(Texture& texture, int /*preferred*/) -> decltype(&texture.seamlessCubemap) {
  return &texture.seamlessCubemap;
}

template <class Texture>
int* seamless_flag_in(Texture& /*texture*/, long /*otherwise*/) {
  return nullptr;
}

template <class Texture>
int create_texture_object(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                          const Texture* texture, const cudaResourceViewDesc* view) {
  require(resource != nullptr && texture != nullptr, cudaErrorInvalidValue,
          "a description is null");
  enter_context();
  const cudaChannelFormatDesc channel = channel_of_resource(*resource);
  const bool keeps_type = texture->readMode == cudaReadModeElementType;
  // A view gives the elements another format, which the driver judges.
  if (view == nullptr || view->format == cudaResViewFormatNone) {
    const bool can_normalise = channel.f != cudaChannelFormatKindFloat && channel.x < 32;
    const bool is_normalised_already =
        !has_integers(channel) && channel.f != cudaChannelFormatKindFloat;
    require(!has_integers(channel) || texture->filterMode != cudaFilterModeLinear ||
                (!keeps_type && can_normalise),
            cudaErrorInvalidFilterSetting, "integers cannot be filtered linearly");
    require(keeps_type ? !is_normalised_already : can_normalise, cudaErrorInvalidNormSetting,
            "the read mode does not suit the format");
  }
  driver::CUDA_TEXTURE_DESC theirs{};
  std::memcpy(theirs.addressMode, texture->addressMode, sizeof theirs.addressMode);
  std::copy_n(texture->borderColor, 4, theirs.borderColor);
  theirs.filterMode = static_cast<driver::CUfilter_mode>(texture->filterMode);
  theirs.mipmapFilterMode = static_cast<driver::CUfilter_mode>(texture->mipmapFilterMode);
  theirs.maxAnisotropy = texture->maxAnisotropy;
  theirs.mipmapLevelBias = texture->mipmapLevelBias;
  theirs.minMipmapLevelClamp = texture->minMipmapLevelClamp;
  theirs.maxMipmapLevelClamp = texture->maxMipmapLevelClamp;
  const auto flag_if = [](bool is_set, unsigned flag) { return is_set ? flag : 0; };
  const int* seamless = seamless_flag_in(*texture, 0);
  theirs.flags = flag_if(keeps_type && has_integers(channel), reads_as_integer) |
                 flag_if(texture->normalizedCoords != 0, has_normalised_coordinates) |
                 flag_if(texture->sRGB != 0, is_srgb) |
                 flag_if(texture->disableTrilinearOptimization != 0, has_exact_trilinear) |
                 flag_if(seamless != nullptr && *seamless != 0, is_seamless);
  return pass_on(driver::cuTexObjectCreate, object, resource, &theirs, view);
}

template <class Texture>
int describe_texture(Texture* output, cudaTextureObject_t object) {
  require_output(output);
  enter_context();
  cudaResourceDesc resource{};
  driver::CUDA_TEXTURE_DESC theirs{};
  check(pass_on(driver::cuTexObjectGetResourceDesc, &resource, object), "the texture is not valid");
  check(driver::cuTexObjectGetTextureDesc(&theirs, object), "the texture is not valid");
  const auto has = [&](unsigned flag) { return (theirs.flags & flag) != 0 ? 1 : 0; };
  const cudaChannelFormatDesc channel = channel_of_resource(resource);
  const bool keeps_type =
      has(reads_as_integer) != 0 || channel.f == cudaChannelFormatKindFloat || channel.x == 32;
  Texture texture{};
  std::memcpy(texture.addressMode, theirs.addressMode, sizeof theirs.addressMode);
  std::copy_n(theirs.borderColor, 4, texture.borderColor);
  texture.filterMode = static_cast<cudaTextureFilterMode>(theirs.filterMode);
  texture.mipmapFilterMode = static_cast<cudaTextureFilterMode>(theirs.mipmapFilterMode);
  texture.maxAnisotropy = theirs.maxAnisotropy;
  texture.mipmapLevelBias = theirs.mipmapLevelBias;
  texture.minMipmapLevelClamp = theirs.minMipmapLevelClamp;
  texture.maxMipmapLevelClamp = theirs.maxMipmapLevelClamp;
  texture.readMode = keeps_type ? cudaReadModeElementType : cudaReadModeNormalizedFloat;
  texture.normalizedCoords = has(has_normalised_coordinates);
  texture.sRGB = has(is_srgb);
  texture.disableTrilinearOptimization = has(has_exact_trilinear);
  if (int* seamless = seamless_flag_in(texture, 0)) *seamless = has(is_seamless);
  *output = texture;
  return 0;
}

}  // namespace

void add_array_functions(FunctionTable& table) {
  ADD(cudaMallocArray, allocate_array);
  ADD(cudaMalloc3DArray, allocate_3d_array);
  ADD(cudaMallocMipmappedArray, allocate_mipmapped_array);
  ADD(cudaFreeArray, free_array<driver::cuArrayDestroy>);
  ADD(cudaFreeMipmappedArray, free_array<driver::cuMipmappedArrayDestroy>);
  ADD(cudaArrayGetInfo, array_info);
  ADD(cudaGetChannelDesc, channel_of_array);
  ADD(cudaDeviceGetTexture1DLinearMaxWidth, widest_linear_texture);
  ADD(cudaCreateTextureObject, create_texture_object);
  ADD(cudaGetTextureObjectTextureDesc, describe_texture);
#if CUDART_VERSION == 11080
  ADD(cudaCreateTextureObject_v2, create_texture_object);
  ADD(cudaGetTextureObjectTextureDesc_v2, describe_texture);
#endif
}

}  // namespace cublas_lazy::builtin

// The formats of arrays and textures: channels and their bits to the runtime, one number to the
// driver.
#include <array>

#include "loader/base/text.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"
#include "src/backends/gpu/runtime/structs.hpp"
#include "src/blas/ops/operands.hpp"

namespace cublas_lazy::builtin {
namespace {

struct FormatRow {
  int kind;  ///< A cudaChannelFormatKind, most of which old headers lack.
  int bits;
  unsigned channels;  ///< 0 for any of 1, 2 and 4.
  driver::CUarray_format format;
};

constexpr int video_planes = 4;
constexpr int first_compressed = 17;
constexpr int ten_bits_and_two = 31;

// clang-format off
constexpr FormatRow format_rows[] = {
    {0, 8, 0, driver::CU_AD_FORMAT_SIGNED_INT8}, {0, 16, 0, driver::CU_AD_FORMAT_SIGNED_INT16},
    {0, 32, 0, driver::CU_AD_FORMAT_SIGNED_INT32}, {1, 8, 0, driver::CU_AD_FORMAT_UNSIGNED_INT8},
    {1, 16, 0, driver::CU_AD_FORMAT_UNSIGNED_INT16}, {1, 32, 0, driver::CU_AD_FORMAT_UNSIGNED_INT32},
    {2, 16, 0, driver::CU_AD_FORMAT_HALF}, {2, 32, 0, driver::CU_AD_FORMAT_FLOAT},
    {video_planes, 8, 3, driver::CU_AD_FORMAT_NV12},
    {5, 8, 1, driver::CU_AD_FORMAT_UNORM_INT8X1}, {6, 8, 2, driver::CU_AD_FORMAT_UNORM_INT8X2},
    {7, 8, 4, driver::CU_AD_FORMAT_UNORM_INT8X4}, {8, 16, 1, driver::CU_AD_FORMAT_UNORM_INT16X1},
    {9, 16, 2, driver::CU_AD_FORMAT_UNORM_INT16X2}, {10, 16, 4, driver::CU_AD_FORMAT_UNORM_INT16X4},
    {11, 8, 1, driver::CU_AD_FORMAT_SNORM_INT8X1}, {12, 8, 2, driver::CU_AD_FORMAT_SNORM_INT8X2},
    {13, 8, 4, driver::CU_AD_FORMAT_SNORM_INT8X4}, {14, 16, 1, driver::CU_AD_FORMAT_SNORM_INT16X1},
    {15, 16, 2, driver::CU_AD_FORMAT_SNORM_INT16X2}, {16, 16, 4, driver::CU_AD_FORMAT_SNORM_INT16X4},
    {first_compressed, 8, 4, driver::CU_AD_FORMAT_BC1_UNORM},
    {18, 8, 4, driver::CU_AD_FORMAT_BC1_UNORM_SRGB}, {19, 8, 4, driver::CU_AD_FORMAT_BC2_UNORM},
    {20, 8, 4, driver::CU_AD_FORMAT_BC2_UNORM_SRGB}, {21, 8, 4, driver::CU_AD_FORMAT_BC3_UNORM},
    {22, 8, 4, driver::CU_AD_FORMAT_BC3_UNORM_SRGB}, {23, 8, 1, driver::CU_AD_FORMAT_BC4_UNORM},
    {24, 8, 1, driver::CU_AD_FORMAT_BC4_SNORM}, {25, 8, 2, driver::CU_AD_FORMAT_BC5_UNORM},
    {26, 8, 2, driver::CU_AD_FORMAT_BC5_SNORM}, {27, 16, 3, driver::CU_AD_FORMAT_BC6H_UF16},
    {28, 16, 3, driver::CU_AD_FORMAT_BC6H_SF16}, {29, 8, 4, driver::CU_AD_FORMAT_BC7_UNORM},
    {30, 8, 4, driver::CU_AD_FORMAT_BC7_UNORM_SRGB},
    {ten_bits_and_two, 10, 4, driver::CU_AD_FORMAT_UNORM_INT_101010_2}};
// clang-format on

std::array<int, 4> bits_in(const FormatRow& row, unsigned channels) {
  std::array<int, 4> bits{};
  std::fill_n(bits.begin(), std::min(channels, 4U), row.bits);
  if (row.kind == ten_bits_and_two) bits[3] = 2;
  return bits;
}

const FormatRow& row_of(driver::CUarray_format format) {
  for (const FormatRow& row : format_rows) {
    if (row.format == format) return row;
  }
  reject(cudaErrorNotSupported, "the builtin runtime does not know the array's format",
         concat(int{format}));
}

}  // namespace

ArrayFormat format_of(const cudaChannelFormatDesc& channel) {
  const std::array bits{channel.x, channel.y, channel.z, channel.w};
  const auto count = static_cast<unsigned>(4 - std::count(bits.begin(), bits.end(), 0));
  int kind = 0;
  std::memcpy(&kind, &channel.f, sizeof kind);
  for (const FormatRow& row : format_rows) {
    const bool has_count = row.channels == 0 ? count != 0 && count != 3 : count == row.channels;
    if (row.kind == kind && has_count && bits == bits_in(row, count)) return {row.format, count};
  }
  reject(cudaErrorInvalidChannelDescriptor, "the channel format is not known");
}

cudaChannelFormatDesc channel_of(ArrayFormat format) {
  const FormatRow& row = row_of(format.format);
  const auto [x, y, z, w] = bits_in(row, format.channels);
  cudaChannelFormatDesc channel{x, y, z, w, {}};
  std::memcpy(&channel.f, &row.kind, sizeof row.kind);
  return channel;
}

driver::CUDA_ARRAY3D_DESCRIPTOR array_of(const cudaChannelFormatDesc* channel, cudaExtent extent,
                                         unsigned flags) {
  require(channel != nullptr, cudaErrorInvalidValue, "the channel format is null");
  const auto [format, channels] = format_of(*channel);
  return {extent.width, extent.height, extent.depth, format, channels, flags};
}

driver::CUDA_ARRAY3D_DESCRIPTOR describe_array(cudaArray_const_t array) {
  driver::CUDA_ARRAY3D_DESCRIPTOR description{};
  check(driver::cuArray3DGetDescriptor_v2(&description, bit_cast<driver::CUarray>(array)),
        "the array is not valid");
  return description;
}

size_t element_bytes_of(cudaArray_const_t array) {
  const driver::CUDA_ARRAY3D_DESCRIPTOR description = describe_array(array);
  const FormatRow& row = row_of(description.Format);
  if (row.kind == ten_bits_and_two) return 4;
  require(row.kind != video_planes && row.kind < first_compressed, cudaErrorNotSupported,
          "the builtin runtime copies compressed and planar arrays only by cudaMemcpy2D*Array");
  return static_cast<size_t>(row.bits) / 8 * description.NumChannels;
}

void to_driver(const cudaResourceDesc& ours, driver::CUDA_RESOURCE_DESC& theirs) {
  theirs.resType = static_cast<driver::CUresourcetype>(ours.resType);
  if (ours.resType == cudaResourceTypeLinear) {
    const auto& linear = ours.res.linear;
    const auto [format, channels] = format_of(linear.desc);
    theirs.res.linear = {linear.devPtr, format, channels, linear.sizeInBytes};
  } else if (ours.resType == cudaResourceTypePitch2D) {
    const auto& plane = ours.res.pitch2D;
    const auto [format, channels] = format_of(plane.desc);
    theirs.res.pitch2D = {plane.devPtr, format,       channels,
                          plane.width,  plane.height, plane.pitchInBytes};
  } else {
    theirs.res.array.hArray = bit_cast<driver::CUarray>(ours.res.array.array);
  }
}

void from_driver(const driver::CUDA_RESOURCE_DESC& theirs, cudaResourceDesc& ours) {
  cudaResourceDesc found{};
  found.resType = static_cast<cudaResourceType>(theirs.resType);
  if (found.resType == cudaResourceTypeLinear) {
    const auto& linear = theirs.res.linear;
    found.res.linear = {const_cast<void*>(linear.devPtr),
                        channel_of({linear.format, linear.numChannels}), linear.sizeInBytes};
  } else if (found.resType == cudaResourceTypePitch2D) {
    const auto& plane = theirs.res.pitch2D;
    found.res.pitch2D = {const_cast<void*>(plane.devPtr),
                         channel_of({plane.format, plane.numChannels}), plane.width, plane.height,
                         plane.pitchInBytes};
  } else {
    found.res.array.array = bit_cast<cudaArray_t>(theirs.res.array.hArray);
  }
  ours = found;
}

void to_driver(const cudaExternalMemoryMipmappedArrayDesc& ours,
               driver::CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC& theirs) {
  theirs.offset = ours.offset;
  theirs.arrayDesc = array_of(&ours.formatDesc, ours.extent, ours.flags);
  theirs.numLevels = ours.numLevels;
}

}  // namespace cublas_lazy::builtin

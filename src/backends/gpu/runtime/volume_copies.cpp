// Copies in three dimensions, which is also how every copy to or from an array is made.
#include "src/backends/gpu/launch/transfer.hpp"
#include "src/backends/gpu/runtime/pass_on.hpp"

namespace cublas_lazy::builtin {
namespace {

/// One end of a copy: an array, or else linear memory. Its place counts bytes along a row.
struct End {
  cudaArray_const_t array;
  cudaPitchedPtr memory;
  cudaPos place;
};

End in_array(cudaArray_const_t array, size_t byte, size_t row) {
  require(array != nullptr, cudaErrorInvalidResourceHandle, "the array is null");
  return {array, {}, {byte, row, 0}};
}

End in_memory(const void* memory, size_t pitch) {
  return {nullptr, {const_cast<void*>(memory), pitch, 0, 0}, {}};
}

bool lies_on_host(cudaMemcpyKind kind, cudaMemcpyKind host_on_this_side) {
  return memory_type(kind, host_on_this_side) == driver::CU_MEMORYTYPE_HOST;
}

bool takes_an_array_for_host(const End& to, const End& from, cudaMemcpyKind kind) {
  return (from.array != nullptr && lies_on_host(kind, cudaMemcpyHostToDevice)) ||
         (to.array != nullptr && lies_on_host(kind, cudaMemcpyDeviceToHost));
}

/// Field by field into a struct of zeros, since the driver compares a node's copies byte by byte.
void describe_volume(driver::CUDA_MEMCPY3D& volume, const End& to, const End& from,
                     cudaExtent bytes, cudaMemcpyKind kind) {
  require(
      static_cast<unsigned>(kind) <= cudaMemcpyDefault && !takes_an_array_for_host(to, from, kind),
      cudaErrorInvalidMemcpyDirection,
      "the kind of copy is not known, or takes an array for host memory");
  const auto fields_of = [&](const End& end, cudaMemcpyKind host_on_this_side) {
    const cudaPitchedPtr& memory = end.memory;
    const bool is_one_row = bytes.height <= 1 && bytes.depth <= 1;
    require(end.array != nullptr || is_one_row ||
                (memory.pitch >= bytes.width && (bytes.depth <= 1 || memory.ysize >= bytes.height)),
            cudaErrorInvalidPitchValue, "the pitch or the height is less than what is copied");
    return std::tuple(
        end.place.x, end.place.y, end.place.z,
        end.array != nullptr ? driver::CU_MEMORYTYPE_ARRAY : memory_type(kind, host_on_this_side),
        memory.ptr, memory.ptr, bit_cast<driver::CUarray>(end.array), memory.pitch, memory.ysize);
  };
  std::memset(&volume, 0, sizeof volume);
  std::tie(volume.srcXInBytes, volume.srcY, volume.srcZ, volume.srcMemoryType, volume.srcHost,
           volume.srcDevice, volume.srcArray, volume.srcPitch, volume.srcHeight) =
      fields_of(from, cudaMemcpyHostToDevice);
  std::tie(volume.dstXInBytes, volume.dstY, volume.dstZ, volume.dstMemoryType, volume.dstHost,
           volume.dstDevice, volume.dstArray, volume.dstPitch, volume.dstHeight) =
      fields_of(to, cudaMemcpyDeviceToHost);
  volume.WidthInBytes = bytes.width;
  volume.Height = bytes.height;
  volume.Depth = bytes.depth;
}

/// 1 where neither end is an array.
size_t element_bytes_between(cudaArray_const_t one, cudaArray_const_t other) {
  if (one == nullptr) std::swap(one, other);
  const size_t bytes = one != nullptr ? element_bytes_of(one) : 1;
  require(other == nullptr || element_bytes_of(other) == bytes, cudaErrorInvalidValue,
          "the arrays' elements differ in size");
  return bytes;
}

/// With an array at either end, the extent and both places count its elements. NVIDIA's manual says
/// that a place in linear memory counts bytes, but its runtime does not.
template <class Parameters>
void describe_volume(driver::CUDA_MEMCPY3D& volume, const Parameters& copy, cudaMemcpyKind kind) {
  const size_t unit = element_bytes_between(copy.srcArray, copy.dstArray);
  const auto end_of = [&](cudaArray_t array, cudaPitchedPtr memory, cudaPos place) {
    require((array == nullptr) != (memory.ptr == nullptr), cudaErrorInvalidValue,
            "each end needs either an array or a pointer");
    return End{
        array, array == nullptr ? memory : cudaPitchedPtr{}, {place.x * unit, place.y, place.z}};
  };
  const End from = end_of(copy.srcArray, copy.srcPtr, copy.srcPos);
  const End to = end_of(copy.dstArray, copy.dstPtr, copy.dstPos);
  require(!takes_an_array_for_host(to, from, kind), cudaErrorInvalidValue,
          "this kind of copy takes an array for host memory");
  describe_volume(volume, to, from,
                  {copy.extent.width * unit, copy.extent.height, copy.extent.depth}, kind);
}

/// A stream, or one of the two default streams for a copy that the host waits for.
struct Lane {
  cudaStream_t stream;
  bool is_synchronous;

  int copy(const End& to, const End& from, size_t width, size_t height, cudaMemcpyKind kind) const {
    enter_context();
    if (width == 0 || height == 0) return 0;
    driver::CUDA_MEMCPY3D volume;
    describe_volume(volume, to, from, {width, height, 1}, kind);
    if (!is_synchronous) return driver::cuMemcpy3DAsync_v2(&volume, stream);
    return (stream == nullptr ? driver::cuMemcpy3D_v2 : driver::cuMemcpy3D_v2_ptds)(&volume);
  }
};

/// Takes the rows of an array one after another, as if it were linear memory.
class Run {
 public:
  Run(End end, size_t bytes) : end_(end) {
    if (end.array == nullptr) return;
    enter_context();
    const driver::CUDA_ARRAY3D_DESCRIPTOR array = describe_array(end.array);
    row_bytes_ = array.Width * element_bytes_of(end.array);
    const size_t rows = std::max<size_t>(array.Height, 1);
    require(end.place.x < row_bytes_ && end.place.y < rows &&
                bytes <= (rows - end.place.y) * row_bytes_ - end.place.x,
            cudaErrorInvalidValue, "the range runs past the end of the array");
  }

  size_t left_in_row() const {
    return end_.array != nullptr ? row_bytes_ - end_.place.x : SIZE_MAX;
  }
  bool has_whole_rows_of(size_t width) const {
    return end_.array == nullptr || (end_.place.x == 0 && row_bytes_ == width);
  }

  End take(size_t width, size_t height) {
    end_.memory.pitch = width;
    const End taken = end_;
    if (end_.array == nullptr) {
      end_.memory.ptr = static_cast<char*>(end_.memory.ptr) + width * height;
    } else {
      const size_t next = end_.place.x + width * height;
      end_.place = {next % row_bytes_, end_.place.y + next / row_bytes_, 0};
    }
    return taken;
  }

 private:
  End end_;
  size_t row_bytes_ = 0;
};

int copy_run(const Lane& lane, const End& to_end, const End& from_end, size_t bytes,
             cudaMemcpyKind kind) {
  Run to(to_end, bytes);
  Run from(from_end, bytes);
  int status = 0;
  while (bytes > 0 && status == 0) {
    const size_t width = std::min({bytes, to.left_in_row(), from.left_in_row()});
    const size_t height =
        to.has_whole_rows_of(width) && from.has_whole_rows_of(width) ? bytes / width : 1;
    status = lane.copy(to.take(width, height), from.take(width, height), width, height, kind);
    bytes -= width * height;
  }
  return status;
}

/// The functions that take a stream, or else go to this default one.
template <bool is_per_thread, class... Stream>
struct ArrayCopies {
  static Lane lane(Stream... stream) {
    if constexpr (sizeof...(Stream) > 0) {
      return {stream..., false};
    } else {
      return {is_per_thread ? cudaStreamPerThread : nullptr, true};
    }
  }

  static int plane_to(cudaArray_t to, size_t byte, size_t row, const void* from, size_t pitch,
                      size_t width, size_t height, cudaMemcpyKind kind, Stream... stream) {
    return lane(stream...).copy(in_array(to, byte, row), in_memory(from, pitch), width, height,
                                kind);
  }

  static int plane_from(void* to, size_t pitch, cudaArray_const_t from, size_t byte, size_t row,
                        size_t width, size_t height, cudaMemcpyKind kind, Stream... stream) {
    return lane(stream...).copy(in_memory(to, pitch), in_array(from, byte, row), width, height,
                                kind);
  }

  static int plane_between(cudaArray_t to, size_t to_byte, size_t to_row, cudaArray_const_t from,
                           size_t from_byte, size_t from_row, size_t width, size_t height,
                           cudaMemcpyKind kind) {
    return lane().copy(in_array(to, to_byte, to_row), in_array(from, from_byte, from_row), width,
                       height, kind);
  }

  static int run_to(cudaArray_t to, size_t byte, size_t row, const void* from, size_t bytes,
                    cudaMemcpyKind kind, Stream... stream) {
    return copy_run(lane(stream...), in_array(to, byte, row), in_memory(from, 0), bytes, kind);
  }

  static int run_from(void* to, cudaArray_const_t from, size_t byte, size_t row, size_t bytes,
                      cudaMemcpyKind kind, Stream... stream) {
    return copy_run(lane(stream...), in_memory(to, 0), in_array(from, byte, row), bytes, kind);
  }

  static int run_between(cudaArray_t to, size_t to_byte, size_t to_row, cudaArray_const_t from,
                         size_t from_byte, size_t from_row, size_t bytes, cudaMemcpyKind kind) {
    return copy_run(lane(), in_array(to, to_byte, to_row), in_array(from, from_byte, from_row),
                    bytes, kind);
  }
};

}  // namespace

void to_driver(const cudaMemcpy3DParms& ours, driver::CUDA_MEMCPY3D& theirs) {
  describe_volume(theirs, ours, ours.kind);
}

/// It has the two contexts where the plain struct has reserved pointers.
void to_driver(const cudaMemcpy3DPeerParms& ours, driver::CUDA_MEMCPY3D_PEER& theirs) {
  driver::CUDA_MEMCPY3D volume;
  describe_volume(volume, ours, cudaMemcpyDeviceToDevice);
  theirs = bit_cast<driver::CUDA_MEMCPY3D_PEER>(volume);
  theirs.srcContext = primary_context(device_handle(ours.srcDevice));
  theirs.dstContext = primary_context(device_handle(ours.dstDevice));
}

void from_driver(const driver::CUDA_MEMCPY3D& theirs, cudaMemcpy3DParms& ours) {
  const auto array_if = [](driver::CUmemorytype type, driver::CUarray array) {
    return type == driver::CU_MEMORYTYPE_ARRAY ? bit_cast<cudaArray_t>(array) : nullptr;
  };
  const auto memory_if = [](driver::CUmemorytype type, const void* host, const void* device,
                            size_t pitch, size_t height) {
    void* start = const_cast<void*>(type == driver::CU_MEMORYTYPE_HOST ? host : device);
    return type == driver::CU_MEMORYTYPE_ARRAY ? cudaPitchedPtr{}
                                               : cudaPitchedPtr{start, pitch, 0, height};
  };
  cudaMemcpy3DParms copy{};
  copy.srcArray = array_if(theirs.srcMemoryType, theirs.srcArray);
  copy.dstArray = array_if(theirs.dstMemoryType, theirs.dstArray);
  copy.srcPtr = memory_if(theirs.srcMemoryType, theirs.srcHost, theirs.srcDevice, theirs.srcPitch,
                          theirs.srcHeight);
  copy.dstPtr = memory_if(theirs.dstMemoryType, theirs.dstHost, theirs.dstDevice, theirs.dstPitch,
                          theirs.dstHeight);
  const size_t unit = element_bytes_between(copy.srcArray, copy.dstArray);
  copy.srcPos = {theirs.srcXInBytes / unit, theirs.srcY, theirs.srcZ};
  copy.dstPos = {theirs.dstXInBytes / unit, theirs.dstY, theirs.dstZ};
  copy.extent = {theirs.WidthInBytes / unit, theirs.Height, theirs.Depth};
  const bool is_from_host = theirs.srcMemoryType == driver::CU_MEMORYTYPE_HOST;
  const bool is_to_host = theirs.dstMemoryType == driver::CU_MEMORYTYPE_HOST;
  const bool is_unified = theirs.srcMemoryType == driver::CU_MEMORYTYPE_UNIFIED ||
                          theirs.dstMemoryType == driver::CU_MEMORYTYPE_UNIFIED;
  copy.kind = is_unified
                  ? cudaMemcpyDefault
                  : static_cast<cudaMemcpyKind>((is_from_host ? 0 : 2) + (is_to_host ? 0 : 1));
  ours = copy;
}

void add_array_copies(FunctionTable& table) {
  using Queued = ArrayCopies<false, cudaStream_t>;
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define ADD_WAITING(name, function)        \
  ADD(name, ArrayCopies<false>::function); \
  ADD(name##_ptds, ArrayCopies<true>::function)
#define ADD_BOTH_WAYS(name, function) \
  ADD_WAITING(name, function);        \
  ADD_WITH_TWIN(name##Async, Queued::function)
  // NOLINTEND(bugprone-macro-parentheses)
  ADD_BOTH_WAYS(cudaMemcpy2DToArray, plane_to);
  ADD_BOTH_WAYS(cudaMemcpy2DFromArray, plane_from);
  ADD_BOTH_WAYS(cudaMemcpyToArray, run_to);
  ADD_BOTH_WAYS(cudaMemcpyFromArray, run_from);
  ADD_WAITING(cudaMemcpy2DArrayToArray, plane_between);
  ADD_WAITING(cudaMemcpyArrayToArray, run_between);
}

}  // namespace cublas_lazy::builtin

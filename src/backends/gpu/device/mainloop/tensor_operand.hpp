// One operand of a tensor-core GEMM, on its way from global memory through shared memory to a
// warp's registers. Its "lines" are the rows of op(A) or the columns of op(B).
#pragma once

#include "src/backends/gpu/device/common/operands.hpp"
#include "src/backends/gpu/device/mainloop/fragment.hpp"
#include "src/backends/gpu/device/mainloop/slice_edges.hpp"
#include "src/backends/gpu/device/ptx/cp_async.hpp"
#include "src/backends/gpu/device/scheduler/tile.hpp"

namespace cublas_lazy::builtin {

constexpr int word_bytes = 4;

/// A slice lies in shared memory as it does in global memory, in rows of 16-byte chunks. Each row's
/// chunks are swizzled, so that reading a fragment has no bank conflict.
template <class Input, bool is_a, bool is_k_major, int side, int depth, int threads>
class TensorOperand {
 public:
  static constexpr int size = sizeof(Input);
  static constexpr int slice_bytes = side * depth * size;
  static constexpr int step_depth = 32 / size;
  using Loaded = Fragment<Input>;

  DEVICE static constexpr int line_of(int group) { return group; }

  DEVICE TensorOperand(const GemmMatrix& matrix, const Tile& tile, Index first_line, int lines)
      : pitch_(matrix.leading_dimension * size),
        lines_(lines),
        is_conjugated_(matrix.is_conjugated) {
    next_ = reinterpret_cast<const char*>(matrix_of<Input>(matrix, tile.batch) +
                                          (is_k_major ? tile.first_k : first_line)) +
            (is_k_major ? first_line : tile.first_k) * pitch_;
    const Index lengths = pitch_ | (is_k_major ? tile.depth : lines) * size;
    unit_ = is_aligned<16>(next_, pitch_)                ? 16
            : is_aligned<8>(next_, lengths)              ? 8
            : size <= 4 && is_aligned<4>(next_, lengths) ? 4
                                                         : 0;
    const int own_start = thread_index() * (unit_ != 0 ? unit_ : 16);
    next_ += own_start / row_bytes * pitch_ + own_start % row_bytes;
  }

  /// Starts to copy the next slice. `k_left` counts from its start, and what lies past that is
  /// zero. Lines past the edge may hold anything, since they reach no element that is written.
  DEVICE void fetch(char* slice, int k_left) {
    const int bytes = is_k_major ? 16 : lines_ * size - own_byte();
    // An aligned chunk may reach into the padding of any stored column but the last.
    if (unit_ == 16 && bytes > 0 && k_left >= depth && (bytes >= 16 || k_left > depth)) {
      copy_chunks(slice);
    } else if (k_left > 0) {
      fetch_awkward(slice, k_left, bytes > 0);
    }
    next_ += is_k_major ? row_bytes : depth * pitch_;
  }

  /// The 16 lines from `line` of the subtile that starts at `first_line`, at a step along k.
  DEVICE Fragment<Input> fragment(const char* slice, int first_line, int line, int step) const {
    const int lane = thread_index() % 32;
    const int k = step * step_depth;
    Fragment<Input> loaded;
    if constexpr (uses_ldmatrix) {
      const int lines = first_line + quarter_lines(lane / 8);
      const int ks = quarter_ks(lane / 8);
      const int own = is_k_major ? place_of(lines + lane % 8, ks) : place_of(lines, ks + lane % 8);
      ptx::ldmatrix_x4<!is_k_major>(loaded.at,
                                    address(ptx::shared_address(slice), own, place_of(line, k)));
    } else {
      const int own = place_of(first_line + lane / 4, lane % 4);
#pragma unroll
      for (int i = 0; i < (size == 4 ? 4 : 2); ++i) {
        const char* at = address(slice, own, place_of(line + quarter_lines(i), k + quarter_ks(i)));
        __builtin_memcpy(&loaded.at[i], __builtin_assume_aligned(at, size), size);
      }
    }
#pragma unroll
    for (auto& number : loaded.at) {
      if constexpr (__is_same(Input, float)) number = to_tf32(number);
      if constexpr (is_complex_tf32) number = to_tf32(number, is_conjugated_);
    }
    if constexpr (is_complex_int8) loaded.negated = is_conjugated_ ? imaginary_bytes : 0;
    return loaded;
  }

 private:
  static_assert(is_k_major || size > 1, "no instruction transposes bytes");
  static constexpr bool is_complex_tf32 = __is_same(Input, Complex<float>);
  static constexpr bool is_complex_int8 = __is_same(Input, Complex<signed char>);
  static constexpr bool uses_ldmatrix = size == 2 || (is_k_major && size < 8);
  static constexpr int row_bytes = (is_k_major ? depth : side) * size;
  static constexpr int rows_in_a_pass = threads * 16 / row_bytes;
  static constexpr int passes = slice_bytes / 16 / threads;
  static constexpr int least_copy = 4;
  static_assert(rows_in_a_pass > 0 && passes > 0);

  // A fragment has a register for each quarter of its lines by k. These give a quarter's first line
  // and k, in the order in which mma wants the registers.
  static constexpr bool halves_lines_first = is_a || size >= 8;
  DEVICE static int quarter_lines(int i) { return (halves_lines_first ? i % 2 : i / 2) * 8; }
  DEVICE static int quarter_ks(int i) { return (halves_lines_first ? i / 2 : i % 2) * 16 / size; }

  DEVICE static int own_row() { return thread_index() / (row_bytes / 16); }
  DEVICE static int own_byte() { return thread_index() % (row_bytes / 16) * 16; }

  DEVICE static int offset(int row, int byte) {
    constexpr int read_together = uses_ldmatrix ? 16 : 32;
    const int swizzle =
        row_bytes < 128 ? (row * row_bytes / 8) & (row_bytes - 16) : (row * read_together) & 112;
    return row * row_bytes + (byte ^ swizzle);
  }

  DEVICE static int place_of(int line, int k) {
    return is_k_major ? offset(line, k * size) : offset(k, line * size);
  }

  /// Adds two offsets whose rows, and whose bytes, have no bit in common. The swizzle keeps within
  /// 128 bytes, so the rest of a constant goes into the instruction and takes no register.
  template <class Address>
  DEVICE static Address address(Address slice, int own, int further) {
    return slice + (own ^ (further & 127)) + (further & ~127);
  }

  template <class Address>
  DEVICE static Address own_chunk(Address slice, int pass) {
    return address(slice, offset(own_row(), own_byte()), offset(pass * rows_in_a_pass, 0));
  }

  DEVICE bool has_line_in(int pass) const {
    return !is_k_major || pass * rows_in_a_pass < lines_ - own_row();
  }

  DEVICE void copy_chunks(char* slice) const {
    const char* from = next_;
#pragma unroll
    for (int pass = 0; pass < passes; ++pass, from += pitch_ * rows_in_a_pass)
      ptx::cp_async_if<16>(has_line_in(pass), own_chunk(ptx::shared_address(slice), pass), from);
  }

  DEVICE void fetch_awkward(char* slice, int k_left, bool has_chunks) const {
    if (unit_ == 8) return copy_units<8>(slice, k_left);
    if constexpr (size <= 4) {
      if (unit_ == 4) return copy_units<4>(slice, k_left);
    }
    if constexpr (size == 1) {
      if (k_left >= depth + word_bytes) return gather_words(slice);
    }
    if (has_chunks) size >= 4 ? copy_pieces(slice, k_left) : gather_elements(slice, k_left);
  }

  /// Neighbouring threads take neighbouring units, so that each copy of a warp meets few lines of
  /// the cache.
  template <int unit>
  DEVICE void copy_units(char* slice, int k_left) const {
    constexpr int rows_at_once = threads * unit / row_bytes;
    constexpr int rows_in_slice = slice_bytes / row_bytes;
    constexpr int together = minimum(rows_in_slice / rows_at_once, 8);
    const int row = thread_index() * unit / row_bytes;
    const int byte = thread_index() * unit % row_bytes;
    const int rows = runs_inside<size>(is_k_major, lines_, k_left, row, byte);
    const int own = offset(row, byte);
    const char* from = next_;
#pragma unroll 1
    for (int first = 0; first < (is_k_major ? lines_ : depth); first += together * rows_at_once) {
      // The swizzle repeats every 8 rows.
      const ptx::SharedAddress to = ptx::shared_address(slice) + first * row_bytes;
#pragma unroll
      for (int i = 0; i < together; ++i, from += pitch_ * rows_at_once) {
        const int ahead = i * rows_at_once;
        ptx::cp_async_or_zero<unit>(ahead < rows - first, address(to, own, offset(ahead, 0)), from);
      }
    }
  }

  /// How many bytes of a pass's chunk lie within the matrix. Not clamped to 16, or to 0.
  DEVICE int bytes_inside(int pass, int k_left) const {
    const bool has_row = pass * rows_in_a_pass < (is_k_major ? lines_ : k_left) - own_row();
    return has_row ? (is_k_major ? k_left : lines_) * size - own_byte() : 0;
  }

  DEVICE void copy_pieces(char* slice, int k_left) const {
    const char* from = next_;
#pragma unroll 1
    for (int pass = 0; pass < passes && has_line_in(pass);
         ++pass, from += pitch_ * rows_in_a_pass) {
      const int count = bytes_inside(pass, k_left);
      const ptx::SharedAddress chunk = own_chunk(ptx::shared_address(slice), pass);
#pragma unroll
      for (int i = 0; i < 16; i += least_copy)
        ptx::cp_async_or_zero<least_copy>(i < count, chunk + i, from + i);
    }
  }

  /// Shifts each chunk out of the aligned words that hold it.
  DEVICE void gather_words(char* slice) const {
    constexpr int together = minimum(passes, 4);
#pragma unroll 1
    for (int first = 0; first < passes && has_line_in(first); first += together) {
      unsigned words[together][5] = {};
      int skews[together];
#pragma unroll
      for (int j = 0; j < together; ++j) {
        const char* from = next_ + pitch_ * (first + j) * rows_in_a_pass;
        skews[j] = static_cast<int>(reinterpret_cast<Index>(from) & (word_bytes - 1));
        if (!has_line_in(first + j)) continue;
#pragma unroll
        for (Index i = 0; i < 5; ++i)
          words[j][i] = load_vector<unsigned>(from - skews[j] + i * word_bytes);
      }
#pragma unroll
      for (int j = 0; j < together; ++j) {
        RawChunk chunk;
#pragma unroll
        for (int i = 0; i < 4; ++i)
          chunk.at[i] = static_cast<unsigned>(
              (static_cast<unsigned long long>(words[j][i + 1]) << 32 | words[j][i]) >>
              8 * skews[j]);
        store_vector(own_chunk(slice, first + j), chunk);
      }
    }
  }

  /// For elements that are too small to be copied in the background.
  DEVICE void gather_elements(char* slice, int k_left) const {
    // With registers to spare, the waits for several chunks overlap.
    constexpr int together = size == 2 && passes <= 4 ? passes : 1;
    using Chunk = Vector<Input, 16 / size>;
#pragma unroll 1
    for (int first = 0; first < passes && has_line_in(first); first += together) {
      Chunk chunks[together] = {};
      bool is_copied[together];
#pragma unroll
      for (int j = 0; j < together; ++j) {
        const int count = bytes_inside(first + j, k_left);
        const char* from = next_ + pitch_ * (first + j) * rows_in_a_pass;
        // A partial asynchronous copy at the end of an allocation trips compute-sanitizer.
        is_copied[j] = count >= 16 && unit_ == 16;
        ptx::cp_async_if<16>(is_copied[j], own_chunk(ptx::shared_address(slice), first + j), from);
        if (is_copied[j] || count <= 0) continue;
#pragma unroll
        for (int i = 0; i < 16 / size; ++i) {
          if (i * size < count) chunks[j].at[i] = reinterpret_cast<const Input*>(from)[i];
        }
      }
#pragma unroll
      for (int j = 0; j < together; ++j) {
        if (!is_copied[j]) *reinterpret_cast<Chunk*>(own_chunk(slice, first + j)) = chunks[j];
      }
    }
  }

  const char* next_;
  Index pitch_;
  int lines_;
  /// The bytes that an asynchronous copy can take, or 0. One under 16 never straddles an edge.
  int unit_;
  bool is_conjugated_;
};

}  // namespace cublas_lazy::builtin

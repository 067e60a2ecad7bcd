#include "src/backends/gpu/launch/xz.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace cublas_lazy::builtin {
namespace {

struct Damaged {};

void expect(bool holds) {
  if (!holds) throw Damaged{};
}

std::string_view take(std::string_view& bytes, size_t count) {
  expect(count <= bytes.size());
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

uint32_t take_big_endian(std::string_view& bytes, size_t count) {
  uint32_t number = 0;
  for (const char byte : take(bytes, count)) number = number << 8 | static_cast<uint8_t>(byte);
  return number;
}

/// How likely a bit is to be 0, in 2048ths.
struct Chance {
  uint32_t of_zero = 1024;
};

/// A chance for each node of a binary tree, whose root is at 1.
template <size_t Depth>
using Tree = std::array<Chance, size_t{1} << Depth>;

class RangeDecoder {
 public:
  explicit RangeDecoder(std::string_view bytes) : bytes_(bytes) {
    expect(take_big_endian(bytes_, 1) == 0);
    code_ = take_big_endian(bytes_, 4);
  }

  uint32_t bit(Chance& chance) {
    refill();
    const uint32_t bound = (range_ >> 11) * chance.of_zero;
    if (code_ < bound) {
      range_ = bound;
      chance.of_zero += (2048 - chance.of_zero) >> 5;
      return 0;
    }
    range_ -= bound;
    code_ -= bound;
    chance.of_zero -= chance.of_zero >> 5;
    return 1;
  }

  uint32_t high_bit_first(Chance* tree, uint32_t depth) {
    uint32_t node = 1;
    while (node >> depth == 0) node = 2 * node + bit(tree[node]);
    return node - (1U << depth);
  }

  uint32_t low_bit_first(Chance* tree, uint32_t depth) {
    const uint32_t path = high_bit_first(tree, depth);
    uint32_t number = 0;
    for (uint32_t place = 0; place < depth; ++place) number = 2 * number + (path >> place & 1);
    return number;
  }

  uint32_t with_even_chances(uint32_t count) {
    uint32_t number = 0;
    for (; count > 0; --count) {
      refill();
      range_ /= 2;
      const bool is_one = code_ >= range_;
      if (is_one) code_ -= range_;
      number = 2 * number + (is_one ? 1 : 0);
    }
    return number;
  }

 private:
  void refill() {
    if (range_ >> 24 != 0) return;
    range_ <<= 8;
    code_ = code_ << 8 | take_big_endian(bytes_, 1);
  }

  std::string_view bytes_;
  uint32_t range_ = UINT32_MAX;
  uint32_t code_ = 0;
};

/// The last four bits of a position at most.
constexpr size_t phases = 16;

class Lengths {
 public:
  uint32_t read(RangeDecoder& in, size_t phase) {
    if (in.bit(past_short_) == 0) return 2 + in.high_bit_first(short_[phase].data(), 3);
    if (in.bit(past_middling_) == 0) return 10 + in.high_bit_first(middling_[phase].data(), 3);
    return 18 + in.high_bit_first(long_.data(), 8);
  }

 private:
  Chance past_short_, past_middling_;
  std::array<Tree<3>, phases> short_, middling_;
  Tree<8> long_;
};

/// LZMA: literals, matches, and repeats, which are matches at one of the last four distances.
class Model {
 public:
  explicit Model(uint32_t properties)
      : context_bits_(properties % 9),
        literal_phase_bits_(properties / 9 % 5),
        phase_bits_(properties / 45) {
    expect(context_bits_ + literal_phase_bits_ <= 4 && phase_bits_ <= 4);
    literals_.resize(size_t{1} << (context_bits_ + literal_phase_bits_));
  }

  void extend(RangeDecoder& in, std::string& text) {
    const size_t phase = text.size() % (size_t{1} << phase_bits_);
    Choices& choices = choices_[history_];
    if (in.bit(choices.copies[phase]) == 0) {
      text += read_literal(in, text);
      history_ -= history_ < 10 ? std::min<size_t>(history_, 3) : 6;
      return;
    }
    uint32_t length =
        in.bit(choices.repeats) == 0 ? read_match(in, phase) : read_repeat(in, choices, phase);
    for (; length > 0; --length) text += byte_to_copy(text);
  }

 private:
  struct Choices {
    std::array<Chance, phases> copies, is_longer_than_1;
    Chance repeats;
    std::array<Chance, 3> is_older;
  };

  bool follows_literal() const { return history_ < 7; }

  char byte_to_copy(const std::string& text) const {
    expect(gaps_[0] < text.size());
    return text[text.size() - 1 - gaps_[0]];
  }

  char read_literal(RangeDecoder& in, const std::string& text) {
    const size_t previous = text.empty() ? 0 : static_cast<uint8_t>(text.back());
    const size_t phase = text.size() % (size_t{1} << literal_phase_bits_);
    auto& trees = literals_[phase << context_bits_ | previous >> (8 - context_bits_)];
    // After a copy, the byte that it would have gone on with is a hint, until a bit differs.
    bool has_hint = !follows_literal();
    const uint32_t hint = has_hint ? static_cast<uint8_t>(byte_to_copy(text)) : 0;
    uint32_t node = 1;
    for (int place = 7; place >= 0; --place) {
      const uint32_t hinted = hint >> place & 1;
      const uint32_t bit = in.bit(trees[has_hint ? 1 + hinted : 0][node]);
      has_hint = has_hint && bit == hinted;
      node = 2 * node + bit;
    }
    return static_cast<char>(node - 256);
  }

  uint32_t read_gap(RangeDecoder& in, uint32_t length) {
    const uint32_t slot = in.high_bit_first(slots_[std::min(length - 2, 3U)].data(), 6);
    if (slot < 4) return slot;
    const uint32_t low_bits = slot / 2 - 1;
    const uint32_t base = (2 + slot % 2) << low_bits;
    if (slot < 14) return base + in.low_bit_first(near_gaps_[slot - 4].data(), low_bits);
    const uint32_t middle = in.with_even_chances(low_bits - 4);
    return base + 16 * middle + in.low_bit_first(far_gaps_.data(), 4);
  }

  uint32_t read_match(RangeDecoder& in, size_t phase) {
    const uint32_t length = match_lengths_.read(in, phase);
    gaps_ = {read_gap(in, length), gaps_[0], gaps_[1], gaps_[2]};
    history_ = follows_literal() ? 7 : 10;
    return length;
  }

  uint32_t read_repeat(RangeDecoder& in, Choices& choices, size_t phase) {
    size_t age = 0;
    while (age < 3 && in.bit(choices.is_older[age]) == 1) ++age;
    if (age == 0 && in.bit(choices.is_longer_than_1[phase]) == 0) {
      history_ = follows_literal() ? 9 : 11;
      return 1;
    }
    for (; age > 0; --age) std::swap(gaps_[age], gaps_[age - 1]);
    history_ = follows_literal() ? 8 : 11;
    return repeat_lengths_.read(in, phase);
  }

  uint32_t context_bits_, literal_phase_bits_, phase_bits_;
  /// The format's number for the kinds of the last few steps.
  size_t history_ = 0;
  /// Distances less one, the latest first.
  std::array<uint32_t, 4> gaps_{};
  std::array<Choices, 12> choices_;
  std::vector<std::array<Tree<8>, 3>> literals_;
  Lengths match_lengths_, repeat_lengths_;
  std::array<Tree<6>, 4> slots_;
  std::array<Tree<5>, 10> near_gaps_;
  Tree<4> far_gaps_;
};

std::string read_chunks(std::string_view bytes, size_t most_bytes) {
  constexpr uint32_t last_stored = 2, coded = 0x80, with_reset = 0xa0, with_properties = 0xc0;
  std::string text;
  uint32_t properties = 0;
  std::unique_ptr<Model> model;
  while (const uint32_t kind = take_big_endian(bytes, 1)) {
    const size_t size = 1 + take_big_endian(bytes, 2);
    if (kind <= last_stored) {
      text += take(bytes, size);
      continue;
    }
    const size_t end = text.size() + (size_t{kind % 32} << 16) + size;
    const size_t coded_size = 1 + take_big_endian(bytes, 2);
    if (kind >= with_properties) properties = take_big_endian(bytes, 1);
    if (kind >= with_reset) model = std::make_unique<Model>(properties);
    expect(kind >= coded && model != nullptr);
    RangeDecoder in(take(bytes, coded_size));
    while (text.size() < std::min(end, most_bytes)) model->extend(in, text);
    if (text.size() >= most_bytes) break;
    expect(text.size() == end);
  }
  text.resize(std::min(text.size(), most_bytes));
  return text;
}

}  // namespace

std::optional<std::string> unpack_xz(std::string_view file, size_t most_bytes) try {
  constexpr size_t stream_header_bytes = 12;
  expect(take(file, stream_header_bytes).substr(1, 4) == "7zXZ");
  const size_t more_header_words = take_big_endian(file, 1);
  take(file, 4 * more_header_words + 3);
  return read_chunks(file, most_bytes);
} catch (const Damaged&) {
  return std::nullopt;
}

}  // namespace cublas_lazy::builtin

// The builtin backend's sets of kernels, and which of them a card and a driver can run.
#pragma once

#include <optional>
#include <string_view>

#include "loader/base/version.hpp"

namespace cublas_lazy {

/// Each adds kernels to those before it.
enum class Tier { portable, volta, turing, tensor, hopper };

struct TierNeeds {
  std::string_view name;
  Tier tier;
  Version capability;
  Version driver;  ///< The first CUDA whose driver reads the tier's PTX and has the calls we make.
  bool serves_later_cards = true;
};

constexpr TierNeeds tier_needs[] = {{"portable", Tier::portable, {3, 5}, {10, 1}},
                                    {"volta", Tier::volta, {7, 0}, {10, 1}},
                                    {"turing", Tier::turing, {7, 5}, {10, 2}},
                                    {"tensor", Tier::tensor, {8, 0}, {11, 0}},
                                    {"hopper", Tier::hopper, {9, 0}, {12, 0}, false}};

constexpr const TierNeeds& needs_of(Tier tier) { return tier_needs[static_cast<int>(tier)]; }

inline std::optional<Tier> best_tier(const Version& capability, const Version& driver,
                                     Tier highest) {
  std::optional<Tier> best;
  for (const TierNeeds& needs : tier_needs) {
    const bool fits_card =
        needs.serves_later_cards ? needs.capability <= capability : needs.capability == capability;
    if (needs.tier <= highest && fits_card && needs.driver <= driver) best = needs.tier;
  }
  return best;
}

}  // namespace cublas_lazy

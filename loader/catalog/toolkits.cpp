#include "loader/catalog/toolkits.hpp"

#include <climits>

#include "loader/base/platform.hpp"

namespace cublas_lazy {
namespace {

struct Toolkit {
  Version version;
  Version first_cublas;
  int driver_branch;
  Version oldest_gpu;
  int newest_gpu_major;  // Native code for x.0 also runs on every x.y.
};

constexpr Toolkit toolkits[] = {
    {{10, 1}, {10, 1, 0}, 418, {3, 0}, 7},  {{10, 2}, {10, 2, 2}, 440, {3, 0}, 7},
    {{11, 0}, {11, 0, 0}, 450, {3, 5}, 8},  {{11, 1}, {11, 2, 1}, 455, {3, 5}, 8},
    {{11, 2}, {11, 3, 1}, 460, {3, 5}, 8},  {{11, 3}, {11, 4, 2}, 465, {3, 5}, 8},
    {{11, 4}, {11, 5, 2}, 470, {3, 5}, 8},  {{11, 5}, {11, 7, 0}, 495, {3, 5}, 8},
    {{11, 6}, {11, 8, 0}, 510, {3, 5}, 8},  {{11, 7}, {11, 10, 0}, 515, {3, 5}, 8},
    {{11, 8}, {11, 11, 0}, 520, {3, 5}, 9}, {{12, 0}, {12, 0, 0}, 525, {5, 0}, 9},
    {{12, 1}, {12, 1, 0}, 530, {5, 0}, 9},  {{12, 2}, {12, 2, 0}, 535, {5, 0}, 9},
    {{12, 3}, {12, 3, 0}, 545, {5, 0}, 9},  {{12, 4}, {12, 4, 0}, 550, {5, 0}, 9},
    {{12, 5}, {12, 5, 0}, 555, {5, 0}, 9},  {{12, 6}, {12, 6, 0}, 560, {5, 0}, 9},
    {{12, 8}, {12, 8, 0}, 570, {5, 0}, 12}, {{12, 9}, {12, 9, 0}, 575, {5, 0}, 12},
    {{13, 0}, {13, 0, 0}, 580, {7, 5}, 12}, {{13, 1}, {13, 2, 0}, 590, {7, 5}, 12},
    {{13, 2}, {13, 3, 0}, 595, {7, 5}, 12}, {{13, 3}, {13, 5, 0}, 0, {7, 5}, 12},
    {{13, 4}, {13, 7, 0}, 0, {7, 5}, 12},   {{13, 5}, {13, 10, 0}, 0, {7, 5}, 12},
};

const Toolkit& newest_up_to(Version Toolkit::*key, const Version& limit) {
  const Toolkit* found = toolkits;
  for (const Toolkit& toolkit : toolkits) {
    if (toolkit.*key <= limit) found = &toolkit;
  }
  return *found;
}

}  // namespace

Version toolkit_of_cublas(const Version& cublas) {
  if (cublas < oldest_toolkit || cublas.major > newest_known_major) return cublas.truncated(2);
  return newest_up_to(&Toolkit::first_cublas, cublas).version;
}

DriverNeed driver_need(const Version& toolkit) {
  const auto release = [](Version on_linux, Version on_windows) {
    return is_windows ? on_windows : on_linux;
  };
  // From 11 on, every later minor release runs on one early driver of its major.
  switch (toolkit.major) {
    case 10:
      if (toolkit.minor < 2) return {{10, 1}, release({418, 39}, {418, 96})};
      return {{10, 2}, release({440, 33}, {441, 22})};
    case 11:
      if (toolkit.minor == 0) return {{11, 0}, release({450, 36}, {451, 22})};
      return {{11, 0}, release({450, 80}, {452, 39})};
    case 12:
      return {{12, 0},
              release({525, 60}, toolkit.minor == 0 ? Version{527, 41} : Version{528, 33})};
    case 13: return {{13, 0}, {580, 0}};
    default: return {{toolkit.major, 0}, {}};
  }
}

int driver_branch(const Version& cuda) {
  const Toolkit& toolkit = newest_up_to(&Toolkit::version, cuda);
  return toolkit.version == cuda ? toolkit.driver_branch : 0;
}

GpuSupport gpu_support(const Version& toolkit, const Version& capability) {
  const Toolkit& known = newest_up_to(&Toolkit::version, toolkit);
  if (capability < known.oldest_gpu) return GpuSupport::too_old;
  const int newest = toolkit.major > newest_known_major ? INT_MAX : known.newest_gpu_major;
  // Capability 11.x got its number in CUDA 13, after 12.x had native code.
  const bool in_gap = capability.major == 11 && toolkit.major < 13;
  return capability.major > newest || in_gap ? GpuSupport::needs_compiling : GpuSupport::native;
}

}  // namespace cublas_lazy

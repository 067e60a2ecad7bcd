// cublas-lazy config: the arguments that relink a project whose build is left as it is.
#pragma once

namespace cublas_lazy::cli {

struct ConfigOptions {
  bool cmake = false;
  bool cflags = false;
  bool ldflags = false;
  bool json = false;
  int major = 0;  ///< Of the project's headers; 0 to find that out.
};

int config(const ConfigOptions& options);

}  // namespace cublas_lazy::cli

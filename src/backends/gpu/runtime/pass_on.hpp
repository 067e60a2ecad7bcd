// Calls the driver with the runtime's arguments.
#pragma once

#include <tuple>

#include "src/backends/gpu/runtime/arguments.hpp"
#include "src/backends/gpu/runtime/calls.hpp"

namespace cublas_lazy::builtin {

/// Rejects the call, by the driver's name for it, if this driver is too old.
void require_driver_call(DriverSymbol& call);

/// Where the driver takes one more argument, that is the current context.
template <class... To, class... From>
int pass_on(DriverCall<cudaError_t(To...)>& call, From... given) {
  if constexpr (sizeof...(To) > sizeof...(From)) {
    return pass_on(call, given..., enter_context());
  } else {
    require_driver_call(call);
    const auto invoke = [&call](auto&&... arguments) {
      const int status = call(arguments.get()...);
      if (status == 0) (arguments.finish(), ...);
      return status;
    };
    return invoke(Argument<To, From>(given)...);
  }
}

enum class Context { current, none };

/// A function of generated/passed_on.inc. With two calls, the second also takes the data of edges.
template <Context context, auto& older, auto& newest = older>
struct PassedOn {
  template <class... Arguments>
  static int call(Arguments... arguments) {
    context == Context::current ? static_cast<void>(enter_context()) : start_driver();
    if constexpr (!std::is_same_v<decltype(older), decltype(newest)>) {
      if (newest.address() == nullptr) {
        return std::apply([](auto... kept) { return pass_on(older, kept...); },
                          std::tuple_cat(unless_edge_data(arguments)...));
      }
    }
    return pass_on(newest, arguments...);
  }

 private:
  template <class Value>
  static auto unless_edge_data(Value argument) {
    if constexpr (is_one_of<Value, cudaGraphEdgeData_st*, const cudaGraphEdgeData_st*>) {
      if (argument != nullptr) require_driver_call(newest);
      return std::tuple();
    } else {
      return std::tuple(argument);
    }
  }
};

}  // namespace cublas_lazy::builtin

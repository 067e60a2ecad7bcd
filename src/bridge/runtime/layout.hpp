// Moves a struct field by field between the caller's layout and the loaded runtime's.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "src/bridge/native.hpp"

namespace cublas_lazy::bridge {

struct Field {
  const char* name;
  uint16_t offset;
  uint16_t size;
  uint16_t driver_attribute;  ///< What gives its value where the runtime does not, or 0.
};

/// A struct as it is from release `first` until the next layout.
struct Layout {
  Version first;
  size_t size;
  Rows<Field> fields;

  const Field* find(std::string_view name) const;
};

#include "src/bridge/generated/layouts.inc"

const Layout& layout_in(Rows<Layout> layouts, const Version& release);

/// The fullest layout of this size in the caller's major: a program may have been compiled with
/// newer headers than we were, which put fields in room that ours call reserved.
const Layout& callers_layout(Rows<Layout> layouts, size_t size);

/// The value of a field of cudaDeviceProp where the driver is older than the field.
int assumed_value(std::string_view field, const cudaDeviceProp& known);

/// A struct for the runtime to read or write. It starts as zeros, and has room for any release's.
class ForeignStruct {
 public:
  static constexpr size_t room = 2048;

  ForeignStruct(const Layout& callers, const Layout& runtimes)
      : callers_(callers), runtimes_(runtimes) {}

  /// For the caller's type `Struct`, on the runtime in use.
  template <class Struct>
  static ForeignStruct for_type(Rows<Layout> layouts) {
    return {callers_layout(layouts, sizeof(Struct)),
            layout_in(layouts, loaded_version(Component::runtime))};
  }

  void* data() { return bytes_.data(); }

  /// Copies the caller's struct in, and gives data(); null gives null. Rejects the call if the
  /// caller has set a field that the runtime lacks.
  const void* import(const void* from);

  /// The same, leaving out such fields.
  const void* import_shared_fields(const void* from);

  /// Overwrites the caller's struct. Fields that the runtime lacks become zero.
  void export_to(void* to) const;

  /// Then sets each of those to `value_of(field)`.
  template <class ValueOf>
  void export_to(void* to, ValueOf value_of) const {
    export_to(to);
    for (const Field& field : callers_.fields) {
      if (runtimes_.find(field.name) == nullptr) store(to, field, value_of(field));
    }
  }

 private:
  static void store(void* to, const Field& field, int value);

  const Layout& callers_;
  const Layout& runtimes_;
  alignas(16) std::array<unsigned char, room> bytes_{};
};

}  // namespace cublas_lazy::bridge

#include "src/dispatch/entry/resolve.hpp"

#include "src/core/runtime_entries.hpp"

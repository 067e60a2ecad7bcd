#include "src/entry/resolve.hpp"

#include "src/entry/runtime_entries.hpp"

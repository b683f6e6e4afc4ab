// What this folder's sources share. No other folder may include it.
#pragma once

#include <cerrno>
#include <system_error>

#include "platform/stream.h"

namespace pipelint::platform {

inline std::error_code last_error() { return {errno, std::generic_category()}; }

inline int descriptor_of(const Stream& stream) { return static_cast<int>(stream.handle()); }

}  // namespace pipelint::platform

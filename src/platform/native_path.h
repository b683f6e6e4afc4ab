// Converts between the program's paths and those that users, git and the system write.
// Ours have "/" between names, and an absolute one starts with "/" on every system, so that no other code
// knows of drives. On Windows `C:\a` is "/C:/a", `\\host\share\a` is "/UNC/host/share/a", and "/" is a folder
// that holds the drives.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pipelint::platform {

enum class PathStyle : uint8_t { Posix, Windows };

#ifdef _WIN32
inline constexpr PathStyle kPathStyle = PathStyle::Windows;
#else
inline constexpr PathStyle kPathStyle = PathStyle::Posix;
#endif

// A path that depends on the current folder or drive, as `a\b`, `\a` and `C:a` do, stays relative.
std::string from_native(std::string_view path, PathStyle style = kPathStyle);

// For messages and for git. It keeps "/" between names, as all output does.
std::string to_native(std::string_view path, PathStyle style = kPathStyle);

// Whether a relative path can lead from one absolute path to the other.
bool share_drive(std::string_view a, std::string_view b, PathStyle style = kPathStyle);

// An absolute path as `\\?\C:\a`, which Windows takes literally and at any length. Nothing if it is on no
// drive, or if Windows would read a character of a name as a separator.
std::optional<std::string> to_extended(std::string_view path);

}  // namespace pipelint::platform

# A toolchain file. ZIG_TOOLS is the folder in which tools/release/zig.py has put the programs for one target.

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG_TOOLS)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_C_COMPILER ${ZIG_TOOLS}/cc)
set(CMAKE_CXX_COMPILER ${ZIG_TOOLS}/c++)
set(CMAKE_AR ${ZIG_TOOLS}/ar CACHE FILEPATH "")
set(CMAKE_RANLIB ${ZIG_TOOLS}/ranlib CACHE FILEPATH "")
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)

# CMake wants these to exist, and runs neither for what is built here.
set(CMAKE_RC_COMPILER true)
set(CMAKE_INSTALL_NAME_TOOL true CACHE FILEPATH "")

# zig chooses the build of its C++ library by the linker's -O. The folder holds the stub of macOS's iconv.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-O2 -L${ZIG_TOOLS}")

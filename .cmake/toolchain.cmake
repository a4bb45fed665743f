# Language level, and the tools that speed a build up where they are installed.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_program(KREEL_CCACHE ccache)
if(KREEL_CCACHE AND NOT KREEL_PRECOMPILE)
  # base_dir lets several checkouts share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${KREEL_CCACHE})
endif()

find_program(KREEL_MOLD mold)
if(KREEL_MOLD)
  add_link_options(-fuse-ld=mold)
endif()

add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(-Wl,--gc-sections -Wl,--as-needed -Wl,-z,relro,-z,now)

if(KREEL_SANITIZE)
  add_compile_options(-fsanitize=${KREEL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${KREEL_SANITIZE})
endif()

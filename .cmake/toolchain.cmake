# Language level, and the linker, and the sanitizers.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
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

# Clang does not know where the kernel's headers are when it compiles for BPF.
set(kreel_bpf_headers -I${CMAKE_SYSROOT}/usr/include/${CMAKE_LIBRARY_ARCHITECTURE} -idirafter ${CMAKE_SYSROOT}/usr/include)

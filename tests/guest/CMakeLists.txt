# One program holds all the checks. KREEL_GUEST_RESULTS tells it which scenario results to look at.
file(GLOB checks CONFIGURE_DEPENDS checks/*_test.cpp)
kreel_add_test_program(guest_test scenario.cpp ${checks})
add_dependencies(guest_test programs workloads)
set_target_properties(guest_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

function(kreel_add_guest_checks prefix results)
  gtest_discover_tests(guest_test TEST_PREFIX ${prefix}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES ENVIRONMENT KREEL_GUEST_RESULTS=${results} ${ARGN})
endfunction()

set(core_results ${CMAKE_CURRENT_BINARY_DIR}/core)
add_test(NAME guest.boot COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run
  --kernel 6.1 --core --clean --build ${PROJECT_BINARY_DIR} --out ${core_results})
set_tests_properties(guest.boot PROPERTIES FIXTURES_SETUP guest LABELS guest PROCESSORS 2 TIMEOUT 1800)
kreel_add_guest_checks(guest ${core_results}/6.1 FIXTURES_REQUIRED guest LABELS guest)

# Later builds of 6.1 hide the harm that this scenario looks for. Debian's archive keeps a build for some years.
set(old_kernel 6.1.0-47)
add_test(NAME guest.old-kernel COMMAND sh -c "
  apt-cache show linux-image-${old_kernel}-amd64 >/dev/null 2>&1 ||
    { echo 'skipped: apt no longer has Linux ${old_kernel}'; exit 77; }
  exec '${CMAKE_CURRENT_SOURCE_DIR}/run' --kernel ${old_kernel} --build '${PROJECT_BINARY_DIR}' \\
    --out '${CMAKE_CURRENT_BINARY_DIR}/old' beside-perf")
set_tests_properties(guest.old-kernel PROPERTIES LABELS guest PROCESSORS 2 SKIP_RETURN_CODE 77)

foreach(series 6.1 6.12)
  kreel_add_guest_checks(testdata-${series} ${PROJECT_SOURCE_DIR}/testdata/${series} LABELS testdata)
endforeach()

# The scenarios that load these skip without them.
find_program(KREEL_BPF_COMPILER NAMES clang-19 clang)
if(KREEL_BPF AND KREEL_BPF_COMPILER)
  file(GLOB bpf_sources CONFIGURE_DEPENDS bpf/*.bpf.c ${PROJECT_SOURCE_DIR}/docs/examples/*.bpf.c)
  foreach(source IN LISTS bpf_sources)
    cmake_path(GET source STEM name)
    set(object ${PROJECT_BINARY_DIR}/tests/bpf/${name}.bpf.o)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} bpf/known_call.h
      COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/tests/bpf
      COMMAND ${KREEL_BPF_COMPILER} -target bpf -O2 -g -Wall -Werror ${kreel_bpf_headers}
              -c ${source} -o ${object})
    list(APPEND bpf_objects ${object})
  endforeach()
  add_custom_target(bpf_objects DEPENDS ${bpf_objects})
  add_dependencies(workloads bpf_objects)
else()
  file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/tests/bpf)
endif()

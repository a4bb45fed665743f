# cmake -DPROGRAM=FILE -DLIMIT=BYTES -P check_size.cmake
file(SIZE ${PROGRAM} size)
if(size GREATER_EQUAL LIMIT)
  message(FATAL_ERROR "${PROGRAM} has ${size} bytes, and must stay under ${LIMIT}")
endif()

# cmake -DOBJECT=FILE -DOUTPUT=FILE.cpp -P embed.cmake
file(READ ${OBJECT} digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${digits})
file(WRITE ${OUTPUT} "#include \"format/base/bytes.h\"
namespace kreel::recorder {
ByteSpan long_waits_object() {
  alignas(8) static const uint8_t kBytes[] = {${bytes}};
  return kBytes;
}
}  // namespace kreel::recorder
")

#pragma once

#include <string>

class QPixmap;

namespace kreel::gui {

// Writes a PNG file completely or not at all, and refuses to overwrite `input`. Throws an Error.
void save_picture(const QPixmap& picture, const std::string& path, const std::string& input);

}  // namespace kreel::gui

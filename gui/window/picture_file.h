#pragma once

#include <string>

class QPixmap;

namespace kreel::gui {

// As PNG, whole or not at all, and never in the place of `input`. Throws an Error.
void save_picture(const QPixmap& picture, const std::string& path, const std::string& input);

}  // namespace kreel::gui

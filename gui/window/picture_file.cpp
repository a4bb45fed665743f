#include "gui/window/picture_file.h"

#include <QBuffer>
#include <QPixmap>

#include "analyzer/render/output_file.h"
#include "format/base/error.h"
#include "gui/look/analyzer_names.h"

namespace kreel::gui {

void save_picture(const QPixmap& picture, const std::string& path, const std::string& input) {
  QBuffer png;
  if (!picture.save(&png, "PNG")) throw Error("cannot make a PNG picture for " + path);
  OutputFile file(path, input);
  file.write(png.data().toStdString());
  file.commit();
}

}  // namespace kreel::gui

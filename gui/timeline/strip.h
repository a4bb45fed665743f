// An image drawn as columns of device pixels. Setting pixels is many times faster than filling rectangles.
#pragma once

#include <QImage>
#include <QPainter>
#include <algorithm>
#include <cmath>

namespace kreel::gui {

class Strip {
 public:
  void start(QSize size, double ratio) {
    height_ = std::max(qRound(size.height() * ratio), 1);
    const int width = std::max(qRound(size.width() * ratio), 1);
    if (image_.width() != width || image_.height() < height_)
      image_ = QImage(width, height_, QImage::Format_ARGB32_Premultiplied);
    pixels_ = reinterpret_cast<QRgb*>(image_.bits());
    std::fill_n(pixels_, width * height_, QRgb{0});
    least_ = std::min(qRound(2 * ratio), height_);
  }

  int width() const { return image_.width(); }
  int height() const { return height_; }
  // The height in pixels of a bar for a share above 0. It has a minimum, so that the bar is always visible.
  int height_of(float share) const {
    return std::clamp(static_cast<int>(std::lround(share * static_cast<float>(height_))), least_, height_);
  }

  // `from` and `to` count up from the bottom.
  void fill(size_t x, int from, int to, QRgb color) {
    const auto stride = static_cast<size_t>(image_.width());
    for (int y = std::max(height_ - to, 0); y < height_ - from; ++y)
      pixels_[static_cast<size_t>(y) * stride + x] = color;
  }
  // Leaves out every other pixel, which is how sampled time looks.
  void fill_dotted(size_t x, int to, QRgb color) {
    for (int y = static_cast<int>(x % 2); y < to; y += 2) fill(x, y, y + 1, color);
  }
  void draw(QPainter& painter, const QRect& box) const {
    painter.drawImage(box, image_, QRect(0, 0, width(), height_));
  }

 private:
  QImage image_;
  QRgb* pixels_ = nullptr;
  int height_ = 0;
  int least_ = 0;
};

}  // namespace kreel::gui

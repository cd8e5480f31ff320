// A strip of the dot products of vectors. A part of cpu.cpp, which includes it once for each instruction set.

// Computes a few columns of the matrix. Each lane has a column's vector, and a row's vector is broadcast.
class ProductStrip {
 public:
  static constexpr std::size_t lanes = HWY_LANES(float);
  static constexpr std::size_t width = 2 * lanes;

  ProductStrip(std::span<const float> vectors, std::size_t count, std::size_t first)
      : vectors_(vectors),
        count_(count),
        length_(vectors.size() / count),
        first_(first),
        end_(std::min(first + width, count)) {}

  void add_to(std::span<double> sums) {
    for (std::size_t start = 0; start < length_; start += stretch) {
      const std::size_t taken = std::min(stretch, length_ - start);
      for (std::size_t column = first_; column < end_; ++column) {
        for (std::size_t at = 0; at < taken; ++at) {
          panel_[at * width + column - first_] = vectors_[column * length_ + start + at];
        }
      }
      for (std::size_t top = 0; top < end_; top += height) add_tile(top, start, taken, sums);
    }
  }

 private:
  static constexpr std::size_t height = 6;     // with two vectors a row, the sums fit AVX2's registers
  static constexpr std::size_t stretch = 256;  // of the products that are summed in single precision

  void add_tile(std::size_t top, std::size_t start, std::size_t taken, std::span<double> sums) const {
    const hn::ScalableTag<float> d;
    std::array<const float*, height> rows{};
    for (std::size_t i = 0; i < height; ++i) {
      rows[i] = &vectors_[std::min(top + i, end_ - 1) * length_ + start];
    }
    std::array<hn::Vec<decltype(d)>, 2 * height> products;
    for (auto& product : products) product = hn::Zero(d);
    for (std::size_t at = 0; at < taken; ++at) {
      const auto left = hn::Load(d, &panel_[at * width]);
      const auto right = hn::Load(d, &panel_[at * width + lanes]);
      for (std::size_t i = 0; i < height; ++i) {
        const auto factor = hn::Set(d, rows[i][at]);
        products[2 * i] = hn::MulAdd(factor, left, products[2 * i]);
        products[2 * i + 1] = hn::MulAdd(factor, right, products[2 * i + 1]);
      }
    }
    HWY_ALIGN std::array<float, height * width> tile;
    for (std::size_t i = 0; i < products.size(); ++i) hn::Store(products[i], d, &tile[i * lanes]);
    for (std::size_t i = top; i < std::min(top + height, end_); ++i) {
      for (std::size_t j = first_; j < end_; ++j) {
        sums[i * count_ + j] += tile[(i - top) * width + j - first_];
      }
    }
  }

  HWY_ALIGN std::array<float, stretch * width> panel_{};
  std::span<const float> vectors_;
  std::size_t count_;
  std::size_t length_;
  std::size_t first_;
  std::size_t end_;
};

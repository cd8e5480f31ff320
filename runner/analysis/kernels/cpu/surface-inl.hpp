// The buried dots of spheres. A part of cpu.cpp, which includes it once for each instruction set.

// A neighbour buries the dots that lie further towards it than the rim, the circle where the two spheres
// meet. So a dot is buried if its product with the offset to the neighbour exceeds the rim's.
class DotBurier {
 public:
  DotBurier(const PairSearch& search, std::span<const float> radii) : search_(search), radii_(radii) {
    for (std::size_t i = 0; i < dots_on_a_sphere; ++i) {
      const Vec3 dot = surface_dots()[i];
      std::tie(dots_[0][i], dots_[1][i], dots_[2][i]) = std::tie(dot.x, dot.y, dot.z);
    }
  }

  std::uint32_t buried_dots(std::uint32_t point, const Candidates& near) {
    if (std::exchange(fillings_, near.fillings) != near.fillings) {
      for (std::size_t i = 0; i < near.count; ++i) near_radii_[i] = radii_[near.points[i]];
    }
    return bury(gather_overlaps(point, near));
  }

 private:
  static constexpr std::size_t lanes = HWY_LANES(float);
  static constexpr std::size_t vectors = dots_on_a_sphere / lanes;

  std::size_t gather_overlaps(std::uint32_t point, const Candidates& near) {
    const hn::ScalableTag<float> d;
    const Vec3 from = search_.points[point];
    const auto radius = hn::Set(d, radii_[point]);
    const auto per_diameter = hn::Set(d, 0.5F / radii_[point]);
    std::size_t found = 0;
    for (std::size_t at = 0; at < near.count; at += lanes) {
      const auto other = hn::Load(d, &near_radii_[at]);
      const auto reach = hn::Add(radius, other);
      const auto squares = near.squared_distances(from, at);
      const auto overlaps = hn::Lt(squares, hn::Mul(reach, reach));
      const auto rim = hn::Mul(hn::MulAdd(hn::Sub(radius, other), reach, squares), per_diameter);
      hn::StoreU(compress(hn::Sub(hn::Load(d, &near.x[at]), hn::Set(d, from.x)), overlaps), d,
                 &offsets_[0][found]);
      hn::StoreU(compress(hn::Sub(hn::Load(d, &near.y[at]), hn::Set(d, from.y)), overlaps), d,
                 &offsets_[1][found]);
      hn::StoreU(compress(hn::Sub(hn::Load(d, &near.z[at]), hn::Set(d, from.z)), overlaps), d,
                 &offsets_[2][found]);
      hn::StoreU(compress(rim, overlaps), d, &rims_[found]);
      found += hn::CountTrue(d, overlaps);
    }
    return found;
  }

  // Each lane has a dot, and keeps how deep it lies in any neighbour.
  [[nodiscard]] std::uint32_t bury(std::size_t neighbours) const {
    const hn::ScalableTag<float> d;
    std::array<hn::Vec<decltype(d)>, vectors> depths;
    for (auto& depth : depths) depth = hn::Zero(d);
    for (std::size_t i = 0; i < neighbours; ++i) {
      for (std::size_t k = 0; k < vectors; ++k) {
        auto depth =
            hn::MulSub(hn::Load(d, &dots_[0][k * lanes]), hn::Set(d, offsets_[0][i]), hn::Set(d, rims_[i]));
        depth = hn::MulAdd(hn::Load(d, &dots_[1][k * lanes]), hn::Set(d, offsets_[1][i]), depth);
        depth = hn::MulAdd(hn::Load(d, &dots_[2][k * lanes]), hn::Set(d, offsets_[2][i]), depth);
        depths[k] = hn::Max(depths[k], depth);
      }
    }
    std::uint32_t buried = 0;
    for (std::size_t k = 0; k < vectors; ++k) {
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(d, hn::Gt(depths[k], hn::Zero(d)), bits.data());
      buried |= (bits[0] | std::uint32_t{bits[1]} << 8U) << k * lanes;
    }
    return buried;
  }

  using Column = std::array<float, Candidates::room>;

  HWY_ALIGN std::array<std::array<float, dots_on_a_sphere>, 3> dots_{};
  HWY_ALIGN Column near_radii_{};
  std::array<Column, 3> offsets_{};
  Column rims_{};
  const PairSearch& search_;
  std::span<const float> radii_;
  std::size_t fillings_ = 0;  // of the candidates, when near_radii_ was filled
};

inline void bury_dots(const PairSearch& search, std::span<const float> radii,
                      std::span<std::uint32_t> buried) {
  DotBurier burier(search, radii);
  sweep(search, [&](std::uint32_t point, std::uint32_t /*weight*/, const Candidates& near)
                    HWY_ATTR { buried[point] |= burier.buried_dots(point, near); });
}

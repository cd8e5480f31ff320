// Distances between near points. A part of cpu.cpp, which includes it once for each instruction set.

// The x, the y and the z of all points, each with a vector's length to spare.
using Coordinates = std::array<std::vector<float>, 3>;

inline Coordinates coordinates_of(std::span<const Vec3> points) {
  Coordinates all;
  for (std::vector<float>& axis : all) axis.resize(points.size() + HWY_LANES(float));
  for (std::size_t i = 0; i < points.size(); ++i) {
    std::tie(all[0][i], all[1][i], all[2][i]) = std::tie(points[i].x, points[i].y, points[i].z);
  }
  return all;
}

// A buffer of possible neighbours in a search for close pairs of points. The coordinates are laid out for
// SIMD loads, and are few enough to stay in the L1 cache.
struct Candidates {
  static constexpr std::size_t most = 1024;
  static constexpr std::size_t room = most + HWY_LANES(float);

  HWY_ALIGN std::array<float, room> x;
  HWY_ALIGN std::array<float, room> y;
  HWY_ALIGN std::array<float, room> z;
  std::array<std::uint32_t, room> points;
  std::size_t count = 0;
  std::size_t fillings = 0;  // how often the buffer has got new points

  // Whole vectors are copied, so this reads and writes a little beyond the range's end.
  HWY_INLINE void add(const Coordinates& all, std::uint32_t begin, std::size_t more) {
    const hn::ScalableTag<float> d;
    const hn::RebindToUnsigned<decltype(d)> du;
    const auto lanes = hn::Iota(du, 0);
    for (std::size_t i = 0; i < more; i += hn::Lanes(d)) {
      hn::StoreU(hn::LoadU(d, &all[0][begin + i]), d, &x[count + i]);
      hn::StoreU(hn::LoadU(d, &all[1][begin + i]), d, &y[count + i]);
      hn::StoreU(hn::LoadU(d, &all[2][begin + i]), d, &z[count + i]);
      hn::StoreU(hn::Add(lanes, hn::Set(du, static_cast<std::uint32_t>(begin + i))), du, &points[count + i]);
    }
    count += more;
  }

  [[nodiscard]] HWY_INLINE auto squared_distances(Vec3 from, std::size_t at) const {
    const hn::ScalableTag<float> d;
    const auto dx = hn::Sub(hn::Load(d, &x[at]), hn::Set(d, from.x));
    const auto dy = hn::Sub(hn::Load(d, &y[at]), hn::Set(d, from.y));
    const auto dz = hn::Sub(hn::Load(d, &z[at]), hn::Set(d, from.z));
    return hn::MulAdd(dz, dz, hn::MulAdd(dy, dy, hn::Mul(dx, dx)));
  }
};

// Moves the chosen lanes to the front. Without an instruction for it, Highway looks the order up too, but GCC
// builds Highway's table anew on every call.
template <typename Vector, typename Mask>
HWY_INLINE Vector compress(Vector vector, Mask chosen) {
#if HWY_TARGET <= HWY_AVX3 || HWY_TARGET == HWY_SCALAR
  return hn::Compress(vector, chosen);
#else
  constexpr std::size_t lanes = HWY_LANES(float);
  HWY_ALIGN static constexpr auto orders = [] {
    std::array<std::array<std::int32_t, lanes>, 1U << lanes> all{};
    for (std::size_t bits = 0; bits < all.size(); ++bits) {
      for (std::size_t lane = 0, next = 0; lane < lanes; ++lane) {
        if ((bits >> lane & 1U) != 0) all[bits][next++] = static_cast<std::int32_t>(lane);
      }
    }
    return all;
  }();
  const hn::DFromV<Vector> d;
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(d, chosen, bits.data());
  return hn::TableLookupLanes(vector, hn::SetTableIndices(d, orders[bits[0]].data()));
#endif
}

// Calls `visit` for each point of each patch with its candidate neighbours, padded with infinitely far
// points.
template <typename Visit>
HWY_INLINE void sweep(const PairSearch& search, const Visit& visit) {
  const Coordinates all = coordinates_of(search.points);
  Candidates near;
  for (const Patch& patch : search.patches) {
    const auto flush = [&]() HWY_ATTR {
      std::fill_n(&near.x[near.count], HWY_LANES(float), INFINITY);
      std::fill_n(&near.y[near.count], HWY_LANES(float), 0.0F);
      std::fill_n(&near.z[near.count], HWY_LANES(float), 0.0F);
      ++near.fillings;
      for (std::uint32_t point = patch.points.begin; point < patch.points.end; ++point) {
        visit(point, patch.weight, near);
      }
      near.count = 0;
    };
    for (std::uint32_t i = patch.ranges.begin; i < patch.ranges.end; ++i) {
      for (Range range = search.ranges[i]; range.begin < range.end;) {
        const std::size_t count =
            std::min<std::size_t>(range.end - range.begin, Candidates::most - near.count);
        near.add(all, range.begin, count);
        range.begin += static_cast<std::uint32_t>(count);
        if (near.count == Candidates::most) flush();
      }
    }
    flush();
  }
}

inline void count_distances(const PairSearch& search, float bin, std::span<std::uint64_t> counts) {
  const hn::ScalableTag<float> d;
  const hn::RebindToSigned<decltype(d)> di;
  const auto limit = hn::Set(d, search.cutoff * search.cutoff);
  const auto per_bin = hn::Set(d, 1 / bin);
  const auto last_bin = hn::Set(di, static_cast<std::int32_t>(counts.size() - 1));
  HWY_ALIGN std::array<float, Candidates::room> hits{};
  HWY_ALIGN std::array<std::int32_t, Candidates::room> bins{};
  sweep(search, [&](std::uint32_t point, std::uint32_t weight, const Candidates& near) HWY_ATTR {
    // Most candidates miss, so the hits are packed together before their roots are taken.
    const Vec3 from = search.points[point];
    std::size_t found = 0;
    for (std::size_t at = 0, end = near.count; at < end; at += hn::Lanes(d)) {
      const auto squares = near.squared_distances(from, at);
      const auto is_hit = hn::And(hn::Lt(squares, limit), hn::Gt(squares, hn::Zero(d)));
      hn::StoreU(compress(squares, is_hit), d, &hits[found]);
      found += hn::CountTrue(d, is_hit);
    }
    for (std::size_t at = 0; at < found; at += hn::Lanes(d)) {
      const auto place = hn::MulAdd(hn::Sqrt(hn::Load(d, &hits[at])), per_bin, hn::Set(d, 0.5F));
      hn::Store(hn::Min(hn::ConvertTo(di, place), last_bin), di, &bins[at]);
    }
    std::uint64_t* const sums = counts.data();
#pragma GCC unroll 4
    for (std::size_t at = 0; at < found; ++at) sums[bins[at]] += weight;
  });
}

inline std::vector<PointPair> close_pairs(const PairSearch& search) {
  const hn::ScalableTag<float> d;
  const auto limit = hn::Set(d, search.cutoff * search.cutoff);
  HWY_ALIGN std::array<std::uint32_t, HWY_LANES(float)> hits{};
  std::vector<PointPair> pairs;
  sweep(search, [&](std::uint32_t point, std::uint32_t /*weight*/, const Candidates& near) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> du;
    for (std::size_t at = 0; at < near.count; at += hn::Lanes(d)) {
      const auto is_hit = hn::RebindMask(du, hn::Le(near.squared_distances(search.points[point], at), limit));
      if (hn::AllFalse(du, is_hit)) continue;
      hn::Store(compress(hn::LoadU(du, &near.points[at]), is_hit), du, hits.data());
      for (std::size_t i = 0; i < hn::CountTrue(du, is_hit); ++i) pairs.push_back({point, hits[i]});
    }
  });
  return pairs;
}

#include "analysis/trajectory/unwrapping.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "analysis/kernels/cpu/cpu.hpp"
#include "analysis/kernels/pair_search.hpp"
#include "analysis/trajectory/system.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

// A spanning tree over the atoms of each molecule: the links that joined two separate parts when they were
// added. Bonds are added first.
class SpanningTrees {
 public:
  struct Branch {
    Link link;
    bool is_bond;
  };

  SpanningTrees(const Topology& topology, const AtomList& atoms) : firsts_(topology.positions.size()) {
    std::iota(firsts_.begin(), firsts_.end(), 0);
    std::vector<char> is_wanted(firsts_.size());
    for (const std::uint32_t atom : atoms) is_wanted[atom] = 1;
    const std::uint32_t last = atoms.empty() ? 0 : std::ranges::max(atoms);
    for_each_molecule(topology, [&](const MoleculeKind& kind, std::uint32_t first) {
      if (first > last || std::ranges::max(std::span(is_wanted).subspan(first, kind.atoms.size())) == 0) {
        return;
      }
      for (const Link link : kind.bonds) add({first + link.first, first + link.second}, true);
      for (const Link link : kind.ties) add({first + link.first, first + link.second}, false);
    });
  }

  bool add(Link link, bool is_bond) {
    const std::uint32_t a = first_of(link.first);
    const std::uint32_t b = first_of(link.second);
    if (a == b) return false;
    firsts_[std::max(a, b)] = std::min(a, b);
    branches_.push_back({link, is_bond});
    return true;
  }

  // The lowest atom of this atom's tree.
  std::uint32_t first_of(std::uint32_t atom) {
    while (firsts_[atom] != atom) atom = firsts_[atom] = firsts_[firsts_[atom]];
    return atom;
  }

  // Every branch, turned to lead away from its tree's first atom, and after the one that leads to it.
  std::vector<Branch> outwards() {
    // A leaf has one branch left, whose index is then the exclusive or of all that it has left.
    std::vector<std::uint32_t> counts(firsts_.size());
    std::vector<std::size_t> left(firsts_.size());
    for (std::size_t i = 0; i < branches_.size(); ++i) {
      for (const std::uint32_t atom : {branches_[i].link.first, branches_[i].link.second}) {
        ++counts[atom];
        left[atom] ^= i;
      }
    }
    std::vector<Branch> inwards;
    for (auto start = static_cast<std::uint32_t>(firsts_.size()); start-- > 0;) {
      for (std::uint32_t leaf = start; leaf >= start && counts[leaf] == 1 && first_of(leaf) != leaf;) {
        const auto [link, is_bond] = branches_[left[leaf]];
        const std::uint32_t inner = link.first ^ link.second ^ leaf;
        inwards.push_back({{inner, leaf}, is_bond});
        --counts[leaf];
        --counts[inner];
        left[inner] ^= left[leaf];
        leaf = inner;
      }
    }
    return {inwards.rbegin(), inwards.rend()};
  }

 private:
  AtomList firsts_;
  std::vector<Branch> branches_;
};

float length_of(Link link, const Topology& topology) {
  return std::sqrt(
      squared(nearest_image(topology.positions[link.first] - topology.positions[link.second], topology.box)));
}

}  // namespace

Unwrapper::Unwrapper(const Topology& topology, const AtomList& wanted, Unwrapping unwrapping,
                     const std::vector<Link>& contacts)
    : topology_(topology) {
  std::vector<char> is_needed(topology.positions.size());
  for (const std::uint32_t atom : wanted) is_needed[atom] = 1;
  if (unwrapping != Unwrapping::none) {
    SpanningTrees trees(topology, wanted);
    for (const Link contact : contacts) {
      if (unwrapping != Unwrapping::molecules) {
        trees.add(contact, false);
      } else {
        watched_.push_back(contact);
      }
    }
    const std::vector<SpanningTrees::Branch> branches = trees.outwards();
    for (auto branch = branches.rbegin(); branch != branches.rend(); ++branch) {
      const auto [anchor, atom] = branch->link;
      if (is_needed[atom] == 0) continue;
      is_needed[anchor] = 1;
      const float longest = branch->is_bond ? 2 * length_of(branch->link, topology) + 0.3F : INFINITY;
      moves_.push_back({atom, anchor, longest * longest});
    }
    std::ranges::reverse(moves_);
  }
  atoms_needed_ =
      static_cast<std::size_t>(is_needed.rend() - std::find(is_needed.rbegin(), is_needed.rend(), 1));
}

void Unwrapper::make_whole(std::span<Vec3> positions, const Box& box) const {
  const auto half = [](float edge) { return edge > 0 ? edge / 2 : INFINITY; };
  const float surely_nearest = std::pow(std::min({half(box.a.x), half(box.b.y), half(box.c.z)}), 2.0F);
  for (const auto [atom, anchor, most_squared] : moves_) {
    if (squared(positions[atom] - positions[anchor]) < std::min(most_squared, surely_nearest)) continue;
    positions[atom] = image_near(positions[anchor], positions[atom], box);
    if (const Vec3 offset = positions[atom] - positions[anchor]; squared(offset) > surely_nearest) {
      positions[atom] = positions[atom] + (shortest_image(offset, box) - offset);
    }
    if (const float now = squared(positions[atom] - positions[anchor]); now > most_squared) {
      fail(Fault::usage,
           fmt::format("{} and {} are bonded, but {:.2f} nm apart", name_atom(topology_, anchor),
                       name_atom(topology_, atom), std::sqrt(now)),
           "the frame is damaged, or is not of this topology; if such bonds are meant, add --no-whole");
    }
  }
}

bool Unwrapper::is_split(std::span<const Vec3> positions, const Box& box) const {
  return std::ranges::any_of(watched_, [&](Link link) {
    return !is_same(image_near(positions[link.first], positions[link.second], box), positions[link.second]);
  });
}

AtomList molecules_around(const Topology& topology, const AtomList& atoms, const std::vector<Link>& joined) {
  SpanningTrees trees(topology, atoms);
  for (const Link link : joined) trees.add(link, false);
  AtomList firsts(topology.positions.size());
  for (std::uint32_t atom = 0; atom < firsts.size(); ++atom) firsts[atom] = trees.first_of(atom);
  return firsts;
}

std::vector<Link> contacts_among(const Topology& topology, const AtomList& atoms,
                                 const std::vector<char>& is_leaf) {
  SpanningTrees trees(topology, atoms);
  const auto is_apart = [&](std::uint32_t a, std::uint32_t b) {
    return trees.first_of(a) != trees.first_of(b);
  };
  if (std::ranges::none_of(atoms, [&](std::uint32_t atom) { return is_apart(atom, atoms.front()); })) {
    return {};
  }

  AtomList heavy;
  const std::vector<Atom> described = describe_atoms(topology, atoms);
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    if (described[i].element != "H") heavy.push_back(atoms[i]);
  }
  heavy = distinct(heavy);
  const PairSearch search = search_within(gathered(topology.positions, heavy), 0.8F, topology.box);
  const auto leaves = [&](std::uint32_t atom) { return !is_leaf.empty() && is_leaf[atom] != 0; };
  std::vector<Link> contacts;  // a leaf's atom is the second
  for (const auto [a, b] : cpu_kernels(1).front()->close_pairs(search)) {
    const auto [low, high] = std::minmax(heavy[search.atoms[a]], heavy[search.atoms[b]]);
    if (is_apart(low, high) && !(leaves(low) && leaves(high))) {
      contacts.push_back(leaves(low) ? Link{high, low} : Link{low, high});
    }
  }
  std::vector<std::int64_t> sizes(topology.positions.size());  // of molecules, by their first atoms
  for (std::uint32_t atom = 0; atom < sizes.size(); ++atom) ++sizes[trees.first_of(atom)];
  std::ranges::sort(contacts, {}, [&](Link link) {
    const std::int64_t smaller =
        std::min(sizes[trees.first_of(link.first)], sizes[trees.first_of(link.second)]);
    return std::tuple(leaves(link.second), -smaller, length_of(link, topology), link.first, link.second);
  });
  SpanningTrees joined = trees;
  std::vector<char> is_attached(sizes.size());
  std::vector<Link> joining;
  for (const Link link : contacts) {
    if (leaves(link.second) && std::exchange(is_attached[trees.first_of(link.second)], 1) != 0) continue;
    if (joined.add(link, false)) joining.push_back(link);
  }
  return joining;
}

}  // namespace molrun::analysis

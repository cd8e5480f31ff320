#include "analysis/trajectory/secondary_structure.hpp"

#include <algorithm>
#include <array>

#include "analysis/kernels/pair_search.hpp"

namespace molrun::analysis {
namespace {

constexpr float reach_of_alpha_carbons = 0.9F;  // in nm; residues further apart have no hydrogen bond
constexpr float weakest_bond = -0.5F;           // in kcal/mol
constexpr float coupling = 2.7888F;             // in nm kcal/mol

// One residue in one frame. Its atoms are given from its CA.
struct Peptide {
  Vec3 n;
  Vec3 h;
  Vec3 c;
  Vec3 o;
  bool donates = false;
  bool accepts = false;
  std::size_t piece = 0;  // of the chains; bonded residues have the same
  std::array<std::pair<float, std::size_t>, 2> acceptors{
      {{weakest_bond, SIZE_MAX}, {weakest_bond, SIZE_MAX}}};  // the two best
};

// One rung of a ladder, from one of its two residues.
struct Rung {
  std::size_t residue;
  std::size_t partner;
  bool is_parallel;
};

class Assignment {
 public:
  Assignment(std::span<const BackboneAtoms> backbone, std::span<const Vec3> positions, const Box& box)
      : backbone_(backbone),
        positions_(positions),
        box_(box),
        size_(backbone.size()),
        peptides_(size_),
        letters_(size_, '~') {
    for (std::size_t i = 0; i < size_; ++i) place_peptide(i);
  }

  // Each step may overwrite the letters of those before it.
  std::string letters(Kernels& kernels) && {
    find_hydrogen_bonds(kernels);
    mark_bends();
    mark_sheets();
    mark_helices(4, 'H', "~SEBH");
    mark_helices(3, 'G', "~SG");
    mark_helices(5, 'I', "~SI");
    mark_turns();
    mark_polyproline();
    std::string line;
    for (std::size_t i = 0; i < size_; ++i) {
      if (i > 0 && !is_unbroken(i - 1, i)) line += '=';
      line += letters_[i];
    }
    return line;
  }

 private:
  using Index = std::optional<std::uint32_t>;

  // Zero if either atom is missing.
  [[nodiscard]] Vec3 way(Index from, Index to) const {
    return from && to ? nearest_image(positions_[*to] - positions_[*from], box_) : Vec3{};
  }

  void place_peptide(std::size_t i) {
    const BackboneAtoms& atoms = backbone_[i];
    Peptide& peptide = peptides_[i];
    peptide = {way(atoms.ca, atoms.n),
               way(atoms.ca, atoms.h),
               way(atoms.ca, atoms.c),
               way(atoms.ca, atoms.o),
               atoms.n && atoms.h && !atoms.is_proline,
               atoms.c && atoms.o};
    if (i == 0) return;
    const BackboneAtoms& before = backbone_[i - 1];
    const bool is_bonded = before.c && atoms.n && squared(way(before.c, atoms.n)) <= 0.25F * 0.25F;
    peptide.piece = peptides_[i - 1].piece + (is_bonded ? 0 : 1);
    if (is_bonded && !atoms.h && before.o && !atoms.is_proline) {  // as the original DSSP places it
      const Vec3 carbonyl = way(before.o, before.c);
      peptide.h = peptide.n + 0.1F / norm(carbonyl) * carbonyl;
      peptide.donates = true;
    }
  }

  void find_hydrogen_bonds(Kernels& kernels) {
    std::vector<std::size_t> residues;
    std::vector<Vec3> alpha_carbons;
    for (std::size_t i = 0; i < size_; ++i) {
      if (!backbone_[i].ca) continue;
      residues.push_back(i);
      alpha_carbons.push_back(positions_[*backbone_[i].ca]);
    }
    const PairSearch search = search_within(alpha_carbons, reach_of_alpha_carbons, box_);
    for (const auto [a, b] : kernels.close_pairs(search)) {
      const Vec3 offset = search.points[b] - search.points[a];
      try_bond(residues[search.atoms[a]], residues[search.atoms[b]], offset);
      try_bond(residues[search.atoms[b]], residues[search.atoms[a]], -1 * offset);
    }
  }

  // `offset` leads from the donor's CA to the acceptor's.
  void try_bond(std::size_t donor, std::size_t acceptor, Vec3 offset) {
    Peptide& giver = peptides_[donor];
    const Peptide& taker = peptides_[acceptor];
    const Vec3 o = offset + taker.o;
    // The energy of two such dipoles cannot reach the limit from further away.
    if (squared(o - giver.n) > 0.6F * 0.6F || !giver.donates || !taker.accepts || donor - acceptor <= 1) {
      return;
    }
    const Vec3 c = offset + taker.c;
    const std::pair bond(coupling * (1 / norm(o - giver.n) + 1 / norm(c - giver.h) - 1 / norm(o - giver.h) -
                                     1 / norm(c - giver.n)),
                         acceptor);
    auto& [best, second] = giver.acceptors;
    if (acceptor == best.second || acceptor == second.second) return;
    if (bond < second) second = bond;
    if (second < best) std::swap(best, second);
  }

  [[nodiscard]] bool is_unbroken(std::size_t first, std::size_t last) const {
    return first <= last && last < size_ && peptides_[first].piece == peptides_[last].piece;
  }

  [[nodiscard]] bool gives(std::size_t donor, std::size_t acceptor) const {
    const auto& [best, second] = peptides_[donor].acceptors;
    return best.second == acceptor || second.second == acceptor;
  }

  [[nodiscard]] bool starts_turn(std::size_t i, std::size_t length) const {
    return is_unbroken(i, i + length) && gives(i + length, i);
  }

  void mark_bends() {
    constexpr float cosine_of_70_degrees = 0.34202F;
    for (std::size_t i = 2; i < size_; ++i) {
      if (!is_unbroken(i - 2, i + 2)) continue;
      const Vec3 in = way(backbone_[i - 2].ca, backbone_[i].ca);
      const Vec3 out = way(backbone_[i].ca, backbone_[i + 2].ca);
      if (dot(in, out) < cosine_of_70_degrees * std::sqrt(squared(in) * squared(out))) letters_[i] = 'S';
    }
  }

  void add_rung(std::size_t i, std::size_t j, std::vector<Rung>& rungs) const {
    if (std::max(i, j) - std::min(i, j) < 3 || !is_unbroken(i - 1, i + 1) || !is_unbroken(j - 1, j + 1)) {
      return;
    }
    const bool is_parallel = (gives(i + 1, j) && gives(j, i - 1)) || (gives(j + 1, i) && gives(i, j - 1));
    if (is_parallel || (gives(i + 1, j - 1) && gives(j + 1, i - 1)) || (gives(i, j) && gives(j, i))) {
      rungs.insert(rungs.end(), {{i, j, is_parallel}, {j, i, is_parallel}});
    }
  }

  // Each kind of bridge has a bond from residue i or i + 1, so only the bonds need to be looked at.
  [[nodiscard]] std::vector<Rung> find_rungs() const {
    std::vector<Rung> rungs;
    for (std::size_t donor = 1; donor < size_; ++donor) {
      for (const auto& [energy, acceptor] : peptides_[donor].acceptors) {
        if (acceptor == SIZE_MAX) continue;
        add_rung(donor, acceptor, rungs);
        add_rung(donor - 1, acceptor, rungs);
        add_rung(donor - 1, acceptor + 1, rungs);
      }
    }
    std::ranges::sort(rungs, {}, &Rung::residue);
    return rungs;
  }

  // Rungs of one kind make a ladder if at most one residue lies between them on one side, and four on the
  // other.
  void mark_sheets() {
    const std::vector<Rung> rungs = find_rungs();
    const auto fill = [&](std::size_t first, std::size_t last) {
      std::fill_n(&letters_[first], last - first + 1, 'E');
    };
    for (const Rung& rung : rungs) letters_[rung.residue] = 'B';
    for (auto rung = rungs.begin(); rung != rungs.end(); ++rung) {
      for (auto next = rung + 1; next != rungs.end() && next->residue <= rung->residue + 2; ++next) {
        const auto [low, high] = std::minmax(rung->partner, next->partner);
        if (next->residue == rung->residue || next->is_parallel != rung->is_parallel || high - low > 5) {
          continue;
        }
        fill(rung->residue, next->residue);
        fill(low, high);
      }
    }
  }

  void mark_helices(std::size_t length, char letter, std::string_view replaceable) {
    for (std::size_t i = 1; i + length < size_; ++i) {
      if (!starts_turn(i - 1, length) || !starts_turn(i, length)) continue;
      if (letters_.substr(i, length).find_first_not_of(replaceable) == std::string::npos) {
        std::fill_n(&letters_[i], length, letter);
      }
    }
  }

  void mark_turns() {
    for (std::size_t i = 0; i < size_; ++i) {
      for (std::size_t length = 3; length <= 5; ++length) {
        if (!starts_turn(i, length)) continue;
        for (char& letter : std::span(letters_).subspan(i + 1, length - 1)) {
          if (letter == '~' || letter == 'S') letter = 'T';
        }
      }
    }
  }

  [[nodiscard]] bool has_polyproline_angles(std::size_t i) const {
    if (!backbone_[i].ca || !is_unbroken(i - 1, i + 1)) return false;
    const Vec3 to_ca = -1 * peptides_[i].n;
    const Vec3 to_c = peptides_[i].c;
    const Vec3 to_next = way(backbone_[i].c, backbone_[i + 1].n);
    // The cheap test comes first: psi has to be beyond a right angle.
    return dot(cross(to_ca, to_c), cross(to_c, to_next)) < 0 &&
           std::abs(dihedral_angle(to_ca, to_c, to_next) - 145) <= 29 &&
           std::abs(dihedral_angle(way(backbone_[i - 1].c, backbone_[i].n), to_ca, to_c) + 75) <= 29;
  }

  void mark_polyproline() {
    for (std::size_t i = 1, in_a_row = 0; i < size_; ++i) {
      in_a_row = has_polyproline_angles(i) ? in_a_row + 1 : 0;
      if (in_a_row >= 3) std::ranges::replace(std::span(letters_).subspan(i - 2, 3), '~', 'P');
    }
  }

  std::span<const BackboneAtoms> backbone_;
  std::span<const Vec3> positions_;
  Box box_;
  std::size_t size_;
  std::vector<Peptide> peptides_;
  std::string letters_;
};

}  // namespace

std::string secondary_structure(std::span<const BackboneAtoms> backbone, std::span<const Vec3> positions,
                                const Box& box, Kernels& kernels) {
  return Assignment(backbone, positions, box).letters(kernels);
}

}  // namespace molrun::analysis

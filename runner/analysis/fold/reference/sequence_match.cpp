#include "analysis/fold/reference/sequence_match.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "support/error.hpp"

namespace molrun::analysis {
namespace {

constexpr int identity_score = 500;
constexpr std::size_t most_alignment_cells = 1'000'000'000;

// Nearly free where the other chain has a break, since a crystal's disordered loops may be of any length.
struct GapCost {
  int first;
  int further;
};
GapCost gap_cost(const ChainSequence& other, std::size_t next_residue) {
  return next_residue < other.breaks.size() && other.breaks[next_residue] ? GapCost{200, 1}
                                                                          : GapCost{1250, 50};
}

// The bits of a cell in the traceback.
enum Trace : std::uint8_t {
  from_pair = 1,
  from_model_gap = 2,
  from_reference_gap = 3,
  source_bits = 3,
  extends_model_gap = 4,
  extends_reference_gap = 8
};

// Which of the three ways gave a cell its score; zero where an alignment starts.
unsigned source_of(int score, int paired, int model_gap) {
  if (score == 0) return 0;
  if (score == paired) return from_pair;
  return score == model_gap ? from_model_gap : from_reference_gap;
}

struct LocalAlignment {
  std::vector<std::uint8_t> trace;  // with a row for each residue of the model
  int score = 0;
  std::size_t model_end = 0;
  std::size_t reference_end = 0;
};

// Smith and Waterman's, with Gotoh's affine gaps. It is local because tags and fusion partners differ.
LocalAlignment align_locally(const ChainSequence& model, const ChainSequence& reference) {
  const std::size_t width = reference.letters.size();
  const int mismatch = model.is_nucleic ? -400 : -100;
  LocalAlignment best{std::vector<std::uint8_t>(model.letters.size() * width)};
  std::vector<GapCost> reference_costs;
  for (std::size_t j = 0; j < width; ++j) reference_costs.push_back(gap_cost(reference, j + 1));
  std::vector<int> scores(width);
  std::vector<int> reference_gaps(width);
  for (std::size_t i = 0; i < model.letters.size(); ++i) {
    const GapCost model_cost = gap_cost(model, i + 1);
    int diagonal = 0;
    int left = 0;
    int model_gap = 0;
    for (std::size_t j = 0; j < width; ++j) {
      unsigned trace = 0;
      const auto step = [&](int& gap, int before, GapCost cost, unsigned bit) {
        trace |= gap - cost.further > before - cost.first ? bit : 0;
        gap = std::max(gap - cost.further, before - cost.first);
      };
      step(model_gap, left, model_cost, extends_model_gap);
      step(reference_gaps[j], scores[j], reference_costs[j], extends_reference_gap);
      const int paired = diagonal + (model.letters[i] == reference.letters[j] ? identity_score : mismatch);
      left = std::max({0, paired, model_gap, reference_gaps[j]});
      trace |= source_of(left, paired, model_gap);
      best.trace[i * width + j] = static_cast<std::uint8_t>(trace);
      diagonal = std::exchange(scores[j], left);
      if (left > best.score) {
        std::tie(best.score, best.model_end, best.reference_end) = std::tuple(left, i + 1, j + 1);
      }
    }
  }
  return best;
}

PointPair pair_of(std::size_t first, std::size_t second) {
  return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(second)};
}

std::vector<PointPair> trace_back(const LocalAlignment& alignment, std::size_t width) {
  std::vector<PointPair> pairs;
  unsigned gap = 0;  // the kind that the path is in, if any
  for (std::size_t i = alignment.model_end, j = alignment.reference_end; i > 0 && j > 0;) {
    const unsigned trace = alignment.trace[(i - 1) * width + j - 1];
    const unsigned source = gap != 0 ? gap : trace & source_bits;
    if (source == 0) break;
    const unsigned extends = source == from_model_gap ? extends_model_gap : extends_reference_gap;
    gap = source != from_pair && (trace & extends) != 0 ? source : 0;
    if (source != from_model_gap) --i;
    if (source != from_reference_gap) --j;
    if (source == from_pair) pairs.push_back(pair_of(i, j));
  }
  std::ranges::reverse(pairs);
  return pairs;
}

// A local alignment stops short of a mutation at either end.
void extend_to_ends(std::vector<PointPair>& pairs, std::size_t model_size, std::size_t reference_size) {
  constexpr std::size_t most_added = 3;
  if (std::min(pairs.front().first, pairs.front().second) <= most_added) {
    while (pairs.front().first > 0 && pairs.front().second > 0) {
      pairs.insert(pairs.begin(), {pairs.front().first - 1, pairs.front().second - 1});
    }
  }
  const auto left = [&] {
    return std::min(model_size - pairs.back().first, reference_size - pairs.back().second) - 1;
  };
  while (left() > 0 && left() <= most_added) {
    pairs.push_back({pairs.back().first + 1, pairs.back().second + 1});
  }
}

// The residues whose numbers differ by what those of most aligned pairs do. Empty if a number is used twice.
std::vector<PointPair> pairs_by_number(const ChainSequence& model, const ChainSequence& reference,
                                       const std::vector<PointPair>& aligned) {
  for (const std::vector<int>* numbers : {&model.numbers, &reference.numbers}) {
    if (std::ranges::adjacent_find(*numbers, std::greater_equal()) != numbers->end()) return {};
  }
  std::map<std::int64_t, int> counts;
  for (const auto [i, j] : aligned) ++counts[std::int64_t{reference.numbers[j]} - model.numbers[i]];
  const std::int64_t offset =
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
  std::vector<PointPair> pairs;
  for (std::size_t i = 0, j = 0; i < model.numbers.size(); ++i) {
    while (j + 1 < reference.numbers.size() && reference.numbers[j] < model.numbers[i] + offset) ++j;
    if (reference.numbers[j] == model.numbers[i] + offset) pairs.push_back(pair_of(i, j));
  }
  return pairs;
}

}  // namespace

bool ChainSequence::operator<(const ChainSequence& other) const {
  return std::tie(letters, numbers, breaks, is_nucleic) <
         std::tie(other.letters, other.numbers, other.breaks, other.is_nucleic);
}

ChainSequence chain_sequence(const Structure& structure, const Chain& chain) {
  ChainSequence sequence{.letters = structure.sequence_of(chain), .is_nucleic = chain.is_nucleic};
  const float longest_step = chain.is_nucleic ? 10.0F : 4.5F;
  for (std::size_t i = chain.first; i < chain.end; ++i) {
    const Residue& residue = structure.residues[i];
    const int number = std::atoi(residue.number.c_str());
    sequence.breaks.push_back(i > chain.first && (std::int64_t{number} - sequence.numbers.back() > 1 ||
                                                  squared(residue.anchor - structure.residues[i - 1].anchor) >
                                                      longest_step * longest_step));
    sequence.numbers.push_back(number);
  }
  // In a chain that is broken all over, cheap gaps would let anything align.
  if (4 * std::count(sequence.breaks.begin(), sequence.breaks.end(), true) > std::ssize(sequence.breaks)) {
    sequence.breaks.assign(chain.size(), false);
  }
  return sequence;
}

SequenceMatch match_sequences(const ChainSequence& model, const ChainSequence& reference) {
  const std::size_t model_size = model.letters.size();
  const std::size_t reference_size = reference.letters.size();
  if (model.is_nucleic != reference.is_nucleic) return {};
  const auto counted = [&](std::vector<PointPair> pairs) {
    const auto identical = std::ranges::count_if(
        pairs, [&](PointPair pair) { return model.letters[pair.first] == reference.letters[pair.second]; });
    return SequenceMatch{std::move(pairs), static_cast<std::size_t>(identical)};
  };
  std::vector<PointPair> pairs;
  if (model.letters == reference.letters) {
    for (std::size_t i = 0; i < model_size; ++i) pairs.push_back(pair_of(i, i));
    return counted(pairs);
  }
  if (model_size * reference_size > most_alignment_cells) {
    fail(Fault::usage,
         fmt::format("chains of {} and {} residues are too long to align", model_size, reference_size),
         "give a reference with a part of the chain");
  }
  const LocalAlignment alignment = align_locally(model, reference);
  // In identical residues: 60% of a peptide, or 20 for a protein, which is more than a tag gives. The
  // logarithm is what a short chain reaches in a long one by chance, in about one case of a hundred.
  const double least =
      std::max(std::min(0.6 * static_cast<double>(std::min(model_size, reference_size)), 20.0),
               std::log(static_cast<double>(model_size * reference_size)) / 1.3);
  if (alignment.score < least * identity_score) return {};
  pairs = trace_back(alignment, reference_size);
  extend_to_ends(pairs, model_size, reference_size);
  // A few residues between two breaks may fit in several places, and the numbers tell which is meant.
  SequenceMatch aligned = counted(pairs);
  SequenceMatch numbered = counted(pairs_by_number(model, reference, pairs));
  const bool is_as_good =
      numbered.identical >= aligned.identical && numbered.pairs.size() <= aligned.pairs.size() + 3;
  return is_as_good ? numbered : aligned;
}

}  // namespace molrun::analysis

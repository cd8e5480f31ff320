// The list of measures. A line MEASURE(name) stands for the function name_measure() in measures/name.cpp.
#include "analysis/trajectory/measure.hpp"

#define MOLRUN_MEASURES(MEASURE) \
  MEASURE(rmsd)                  \
  MEASURE(rmsf)                  \
  MEASURE(gyration)              \
  MEASURE(ligand)                \
  MEASURE(hbonds)                \
  MEASURE(sasa)                  \
  MEASURE(dssp)                  \
  MEASURE(dihedrals)             \
  MEASURE(pca)                   \
  MEASURE(distance)              \
  MEASURE(contacts)              \
  MEASURE(count)                 \
  MEASURE(periodic_distance)     \
  MEASURE(rdf)                   \
  MEASURE(rmsd_matrix)           \
  MEASURE(film)                  \
  MEASURE(write)

namespace molrun::analysis {

#define MOLRUN_DECLARE_MEASURE(name) MeasureKind name##_measure();
MOLRUN_MEASURES(MOLRUN_DECLARE_MEASURE)

const std::vector<MeasureKind>& measure_kinds() {
#define MOLRUN_LIST_MEASURE(name) name##_measure(),
  static const std::vector<MeasureKind> kinds{MOLRUN_MEASURES(MOLRUN_LIST_MEASURE)};
  return kinds;
}

}  // namespace molrun::analysis

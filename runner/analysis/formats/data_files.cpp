#include "analysis/formats/data_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "analysis/formats/frame_writer.hpp"

namespace molrun::analysis {

TextSource xvg_file(XvgHeader header, RowSource rows) {
  return [header = std::move(header), rows = std::move(rows)](const TextVisitor& write) {
    std::string text = fmt::format(
        "# Written by molrun {}\n@    title \"{}\"\n@    xaxis  label \"{}\"\n@    yaxis  label "
        "\"{}\"\n@TYPE xy\n",
        MOLRUN_VERSION, header.title, header.x_label, header.y_label);
    for (std::size_t i = 0; i < header.legends.size(); ++i) {
      text += fmt::format("@ s{} legend \"{}\"\n", i,
                          join(words(replace_all(header.legends[i], "\"", "'")), " "));
    }
    rows([&](double x, std::span<const double> y) {
      fmt::format_to(std::back_inserter(text), "{:>12} {:11.7f}\n", static_cast<float>(x), fmt::join(y, " "));
      if (text.size() > 1U << 16U) write(std::exchange(text, {}));
    });
    write(text);
  };
}

TextSource xvg_file(XvgHeader header, Series series) {
  return xvg_file(std::move(header), [series = std::move(series)](const RowVisitor& visit) {
    for (std::size_t i = 0; i < series.x.size(); ++i) visit(series.x[i], {&series.y[i], 1});
  });
}

TextSource npy_file(std::span<const float> matrix, std::size_t size) {
  return [=](const TextVisitor& write) {
    const std::string layout =
        fmt::format("{{'descr': '{0}f4', 'fortran_order': False, 'shape': ({1}, {1}), }}",
                    std::endian::native == std::endian::little ? '<' : '>', size);
    // Version 1.0, and 118 more bytes of header, which makes 128.
    write(fmt::format("\x93NUMPY\1{0}{1}{0}{2:117}\n", '\0', char{118}, layout));
    write({reinterpret_cast<const char*>(matrix.data()), matrix.size_bytes()});
  };
}

TextSource pdb_file(Conformations conformations) {
  for (std::size_t i = 0, chain = 0; i < conformations.atoms.size(); ++i) {
    if (i > 0 && conformations.molecules[i] != conformations.molecules[i - 1]) ++chain;
    conformations.atoms[i].chain = static_cast<char>('A' + chain % 26);
  }
  return [all = std::move(conformations)](const TextVisitor& write) {
    for (std::size_t model = 0; model < all.positions.size(); ++model) {
      std::string text = fmt::format("MODEL     {:4}\n", model + 1);
      append_pdb_atoms(text, all.positions[model], all.atoms);
      write(text + "ENDMDL\n");
    }
    write("END\n");
  };
}

}  // namespace molrun::analysis

#include <cerrno>
#include <utility>

#include <fmt/compile.h>
#include <minizip/zip.h>
#include <nlohmann/json.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/base/staged_folder.hpp>
#include <wavescale/cli/region_export.hpp>
#include <wavescale/fields/csv.hpp>
#include <wavescale/load/files/npy.hpp>

namespace wavescale::cli {

void RegionExport::write_npz(const std::filesystem::path& file) const {
  const auto check = [&](int status) {
    if (status != ZIP_OK) {
      throw Error("cannot write {}: {}", file.string(), std::generic_category().message(errno));
    }
  };
  const StagedFolder staged(std::filesystem::absolute(file).parent_path());
  const auto close = [](void* zip) { return zipClose(zip, nullptr); };
  std::unique_ptr<void, decltype(close)> zip(
      zipOpen64((staged.path() / file.filename()).c_str(), APPEND_STATUS_CREATE));
  check(zip ? ZIP_OK : ZIP_ERRNO);
  const auto add = [&](ByteView bytes) {
    check(zipWriteInFileInZip(zip.get(), bytes.data(), static_cast<unsigned>(bytes.size())));
  };
  const TileShape shape = archive->shape_of(selection);
  const std::string header = npy_header(shape.ranks, shape.steps);
  for (const std::size_t region : regions) {
    constexpr unsigned long names_in_utf8 = 1U << 11U;
    check(zipOpenNewFileInZip4_64(zip.get(), (archive->region(region).name + ".npy").c_str(), nullptr,
                                  nullptr, 0, nullptr, 0, nullptr, /*method=*/0, 0, 0, 0, 0, 0, nullptr, 0, 0,
                                  names_in_utf8, /*zip64=*/1));
    add(std::as_bytes(std::span(header)));
    const auto add_rows = [&](std::size_t /*first*/, MatrixView rows) {
      for (std::size_t row = 0; row < rows.ranks(); ++row) {
        add(std::as_bytes(rows.row(row)));
      }
    };
    archive->stream(region, selection, add_rows, threads);
    check(zipCloseFileInZip(zip.get()));
  }
  check(close(zip.release()));
  staged.publish("");
}

void RegionExport::write_long_csv(const std::filesystem::path& file) const {
  constexpr std::size_t piece_bytes = 1U << 20U;
  StagedFile staged(file);
  std::string text = "region,rank,step,value\n";
  const auto level = static_cast<unsigned>(selection.level);
  for (const std::size_t region : regions) {
    const std::string name = csv_field(archive->region(region).name);
    const auto add_rows = [&](std::size_t first, MatrixView rows) {
      for (std::size_t row = 0; row < rows.ranks(); ++row) {
        for (std::size_t step = 0; step < rows.steps(); ++step) {
          fmt::format_to(std::back_inserter(text), FMT_COMPILE("{},{},{},{}\n"), name,
                         selection.ranks.value().begin + ((first + row) << level),
                         selection.steps.value().begin + (step << level), rows(row, step));
          if (text.size() > piece_bytes) {
            staged.append(std::exchange(text, {}));
          }
        }
      }
    };
    archive->stream(region, selection, add_rows, threads);
  }
  staged.append(text);
  staged.commit();
}

}  // namespace wavescale::cli

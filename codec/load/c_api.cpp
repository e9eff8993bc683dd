#include <cmath>
#include <string>
#include <vector>

#include <wavescale/base/error.hpp>
#include <wavescale/base/files.hpp>
#include <wavescale/load/archive.hpp>
#include <wavescale/load/compress.hpp>
#include <wavescale/load/wavescale_load.h>

struct wavescale_archive {
  wavescale::Archive reader;
};

namespace wavescale {
namespace {

thread_local std::string last_error;

template <typename Action>
wavescale_status guarded(const Action& action) {
  try {
    action();
    return WAVESCALE_OK;
  } catch (const InputError& error) {
    last_error = error.what();
    return WAVESCALE_BAD_INPUT;
  } catch (const std::exception& error) {
    last_error = error.what();
    return WAVESCALE_FAILED;
  }
}

template <typename Value>
Value* required(Value* pointer, std::string_view name) {
  if (!pointer) {
    throw InputError("{} is null", name);
  }
  return pointer;
}

Settings settings_from(const wavescale_settings& given) {
  const auto value_if = [&](int bound) {
    return given.bound == bound ? std::optional(given.value) : std::nullopt;
  };
  const auto text = [](const char* name) { return name ? std::optional<std::string>(name) : std::nullopt; };
  return validate_settings(
      {.nrmse = value_if(WAVESCALE_NRMSE),
       .max_error = value_if(WAVESCALE_MAX_ERROR),
       .abs_error = value_if(WAVESCALE_ABS_ERROR),
       .rel_error = value_if(WAVESCALE_REL_ERROR),
       .lossless = given.bound == WAVESCALE_LOSSLESS,
       .scheme = text(given.scheme),
       .preset = text(given.preset),
       .passes = given.bound == WAVESCALE_PASSES ? std::optional(std::lround(given.value)) : std::nullopt,
       .rows_per_process = given.rows_per_process != 0 ? std::optional(given.rows_per_process) : std::nullopt,
       .step_summary = given.step_summary != 0},
      Spelling::config);
}

}  // namespace
}  // namespace wavescale

using namespace wavescale;

const char* wavescale_error() {
  return last_error.c_str();
}

wavescale_status wavescale_compress(const char* path, const wavescale_region* regions, size_t region_count,
                                    size_t ranks, size_t steps, const wavescale_settings* settings) {
  return guarded([&] {
    const Settings checked = settings_from(*required(settings, "settings"));
    std::vector<NamedMatrix> matrices;
    for (const wavescale_region& region : std::span(required(regions, "regions"), region_count)) {
      matrices.push_back({required(region.name, "a region's name"),
                          {required(region.values, "a region's matrix"), ranks, steps}});
    }
    StagedFile file(required(path, "path"));
    file.append(compress(matrices, checked, settings->threads));
    file.commit();
  });
}

wavescale_status wavescale_open(const char* path, wavescale_archive** archive) {
  return guarded([&] {
    *required(archive, "archive") = nullptr;
    *archive = new wavescale_archive{Archive::open(required(path, "path"))};
  });
}

void wavescale_close(wavescale_archive* archive) {
  delete archive;
}

size_t wavescale_ranks(const wavescale_archive* archive) {
  return archive ? archive->reader.ranks() : 0;
}

size_t wavescale_steps(const wavescale_archive* archive) {
  return archive ? archive->reader.steps() : 0;
}

size_t wavescale_regions(const wavescale_archive* archive) {
  return archive ? archive->reader.regions().size() : 0;
}

wavescale_status wavescale_get_figures(const wavescale_archive* archive, size_t region,
                                       wavescale_figures* figures) {
  return guarded([&] {
    const RegionInfo& info = required(archive, "archive")->reader.region(region);
    const Figures& exact = info.figures;
    *required(figures, "figures") = {.name = info.name.c_str(),
                                     .total = exact.total(),
                                     .load_balance = exact.load_balance(),
                                     .step_load_balance = exact.step_load_balance(),
                                     .time_lost = exact.time_lost(),
                                     .min = exact.min.value,
                                     .max = exact.max.value,
                                     .max_rank = exact.max.rank,
                                     .max_step = exact.max.step,
                                     .busiest_rank = exact.busiest_rank};
  });
}

wavescale_status wavescale_read(const wavescale_archive* archive, size_t region,
                                const wavescale_window* window, double* values, size_t capacity) {
  return guarded([&] {
    const Archive& reader = required(archive, "archive")->reader;
    Selection selection;
    if (window) {
      selection = {Interval{window->first_rank, window->end_rank},
                   Interval{window->first_step, window->end_step}, window->level};
    }
    const TileShape shape = reader.shape_of(selection);
    if (shape.ranks * shape.steps > capacity) {
      throw InputError("the window has {} by {} values, and there is room for {}", shape.ranks, shape.steps,
                       capacity);
    }
    reader.read_into(region, selection, {required(values, "values"), shape.ranks, shape.steps});
  });
}

#include <wavescale/base/text.hpp>
#include <wavescale/trace_formats/otf2/convert.hpp>
#include <wavescale/trace_formats/source.hpp>
#include <wavescale/workloads/replay/replay.hpp>

namespace wavescale::trace_formats {

bool is_otf2(const std::filesystem::path& file) {
  return lower_case(file.extension().string()) == ".otf2";
}

trace::Trace read_any_trace(const std::filesystem::path& file,
                            [[maybe_unused]] trace::RecorderSettings settings) {
  if (!is_otf2(file)) {
    return replay::open_trace(file);
  }
#ifdef WAVESCALE_OTF2
  return otf2::convert(file, settings);
#else
  throw InputError("{} is OTF2, and this wavescale was built without libotf2", file.string());
#endif
}

}  // namespace wavescale::trace_formats

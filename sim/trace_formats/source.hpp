#pragma once

#include <filesystem>

#include <wavescale/trace/recorder.hpp>
#include <wavescale/trace/trace.hpp>

namespace wavescale::trace_formats {

bool is_otf2(const std::filesystem::path& file);

/// A .wst, the index of a text trace, or an OTF2 anchor file, to which the settings apply. Throws InputError.
trace::Trace read_any_trace(const std::filesystem::path& file, trace::RecorderSettings settings = {});

}  // namespace wavescale::trace_formats


#include <wavescale/base/files.hpp>
#include <wavescale/run/conclusion.hpp>
#include <wavescale/study/sweep/case_folder.hpp>

namespace wavescale::sweep {
namespace {

namespace fs = std::filesystem;

constexpr const char* inputs_name = "inputs.txt";
constexpr const char* failure_name = "failure.json";

/// Another shard may remove the file at any moment, so one that is missing or not whole is simply not there.
template <typename Content>
std::optional<Content> read_if_whole(const fs::path& file) try {
  return fields::read<Content>(file);
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace

std::optional<run::Result> CaseFolder::result() const {
  const bool current = fs::exists(path_ / inputs_name) && read_text(path_ / inputs_name) == inputs_;
  std::optional<run::Result> result =
      current ? read_if_whole<run::Result>(path_ / run::result_name) : std::nullopt;
  const auto has = [&](std::string_view name, std::uint64_t bytes) {
    std::error_code missing;
    return fs::file_size(path_ / name, missing) == bytes;
  };
  const bool is_whole = result && has(run::archive_name, result->data.compressed_bytes) &&
                        (!result->data.trace_bytes || has(run::trace_name, *result->data.trace_bytes));
  return is_whole && result->model && result->model->version == run::model_version ? result : std::nullopt;
}

std::optional<Failure> CaseFolder::failure() const {
  return read_if_whole<Failure>(path_ / failure_name);
}

void CaseFolder::publish(const StagedFolder& staged) const {
  write_text(staged / inputs_name, inputs_);
  forget_failure();
  run::publish_run(staged);
}

void CaseFolder::record(const Failure& failure) const {
  write_text(path_ / failure_name, fields::text_of(failure));
}

void CaseFolder::forget_failure() const {
  fs::remove(path_ / failure_name);
}

}  // namespace wavescale::sweep

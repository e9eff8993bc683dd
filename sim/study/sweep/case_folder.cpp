#include <fstream>

#include <wavescale/base/files.hpp>
#include <wavescale/study/run_folder.hpp>
#include <wavescale/sweep/case_folder.hpp>

namespace wavescale {
namespace {

namespace fs = std::filesystem;

constexpr const char* inputs_name = "inputs.txt";
constexpr const char* failure_name = "failure.json";

}  // namespace

std::optional<Json> CaseFolder::read(const char* name) const {
  // Another shard may remove the file at any moment, so one that is missing or not whole is simply not there.
  const Json content = Json::parse(std::ifstream(path_ / name), nullptr, /*allow_exceptions=*/false);
  return content.is_object() ? std::optional(content) : std::nullopt;
}

std::optional<Json> CaseFolder::result() const {
  const bool current = fs::exists(path_ / inputs_name) && read_text(path_ / inputs_name) == inputs_;
  return current ? read(result_name) : std::nullopt;
}

std::optional<Failure> CaseFolder::failure() const {
  const std::optional<Json> record = read(failure_name);
  if (!record) {
    return std::nullopt;
  }
  return Failure{record->value("message", ""), record->value("rerun", ""), record->value("launch", "")};
}

void CaseFolder::publish(const StagedFolder& staged) const {
  write_text(staged / inputs_name, inputs_);
  forget_failure();
  publish_run(staged);
}

void CaseFolder::record(const Failure& failure) const {
  write_text(path_ / failure_name, to_text({{"schema", 1},
                                            {"message", failure.message},
                                            {"rerun", failure.rerun},
                                            {"launch", failure.launch}}));
}

void CaseFolder::forget_failure() const {
  fs::remove(path_ / failure_name);
}

}  // namespace wavescale

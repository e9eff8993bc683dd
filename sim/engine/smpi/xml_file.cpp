#include <sstream>

#include <boost/property_tree/xml_parser.hpp>
#include <xbt/log.h>

#include <wavescale/base/error.hpp>
#include <wavescale/base/files.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/engine/smpi/xml_file.hpp>
#include <wavescale/host/child_process.hpp>

namespace wavescale::engine {
namespace {

using Element = boost::property_tree::ptree;

void simplify(Element& element, const std::string& name) {
  const auto attribute = [&](const char* key) { return element.get(fmt::format("<xmlattr>.{}", key), ""); };
  const auto refuse = [&](std::string_view what) {
    throw InputError(R"(its <{}> "{}" {}, which wavescale does not model)", name,
                     element.get("<xmlattr>.id", attribute("element")), what);
  };
  for (const char* key :
       {"state_file", "speed_file", "availability_file", "bandwidth_file", "latency_file"}) {
    if (!attribute(key).empty()) {
      refuse(fmt::format("changes with time, by its {}", key));
    }
  }
  if (name == "trace_connect") {
    refuse("changes with time");
  }
  if (lower_case(attribute("routing")) == "wifi" || lower_case(attribute("sharing_policy")) == "wifi") {
    refuse("is wireless");
  }
  for (const char* other : {"config", "actor", "process", "trace", "disk", "prop"}) {
    element.erase(other);
  }
  for (auto& [child_name, child] : element) {
    simplify(child, child_name);
  }
}

}  // namespace

std::string plain_platform(const std::filesystem::path& file) {
  namespace xml = boost::property_tree::xml_parser;
  std::istringstream in(read_text(file));
  Element document;
  try {
    xml::read_xml(in, document, xml::no_comments | xml::trim_whitespace);
  } catch (const xml::xml_parser_error& error) {
    throw InputError("line {} is not XML: {}", error.line(), error.message());
  }
  if (document.count("platform") != 1) {
    throw InputError("it has no <platform>");
  }
  simplify(document, "");
  std::ostringstream out;
  xml::write_xml(out, document);
  std::string text = out.str();
  return text.insert(text.find('\n') + 1, R"(<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">)");
}

void try_on_simgrid(const std::function<void()>& job) {
  const host::MemoryFile log;
  try {
    host::ask_child([&] {
      if (std::freopen(log.path().c_str(), "w", stderr) == nullptr) {
        throw Error("cannot keep SimGrid's messages");
      }
      std::setvbuf(stderr, nullptr, _IONBF, 0);
      xbt_log_control_set("root.fmt:%m%n");
      job();
      return true;
    });
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    const std::string said = read_text(log.path());
    throw InputError("SimGrid gives up on it: {}",
                     trim(said).empty() ? error.what() : trim(split_lines(trim(said)).front()));
  }
}

}  // namespace wavescale::engine

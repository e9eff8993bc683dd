#pragma once

#include <exception>

namespace wavescale {

/// A signal has asked the command to stop. This is no Error, so that nothing takes it for a failure, and
/// whoever catches it last raises the signal again.
class Interrupted : public std::exception {
 public:
  explicit Interrupted(int signal) : signal_(signal) {}

  const char* what() const noexcept override { return "interrupted"; }
  int signal() const { return signal_; }

 private:
  int signal_;
};

}  // namespace wavescale

#include <algorithm>

#include <wavescale/comm/values.hpp>

namespace wavescale {
namespace {

constexpr std::size_t bytes_in_opening = 1000;

}  // namespace

Task<> send_value(Comm& comm, int peer, int tag, const Bytes& bytes) {
  const ByteView first = ByteView(bytes).first(std::min(bytes.size(), bytes_in_opening));
  ByteWriter opening;
  opening.put<std::uint64_t>(bytes.size());
  opening.put_raw(first);
  co_await comm.send(peer, tag, Outgoing::of(opening.view()));
  if (first.size() < bytes.size()) {
    co_await comm.send(peer, tag, Outgoing::of(ByteView(bytes).subspan(first.size())));
  }
}

Task<> recv_value(Comm& comm, int peer, int tag, Bytes& bytes) {
  bytes.resize(sizeof(std::uint64_t) + bytes_in_opening);
  co_await comm.recv(peer, tag, Incoming::of(std::span(bytes)));
  const auto size = ByteReader(bytes).get<std::uint64_t>();
  bytes.erase(bytes.begin(), bytes.begin() + sizeof size);
  bytes.resize(size);
  if (size > bytes_in_opening) {
    co_await comm.recv(peer, tag, Incoming::of(std::span(bytes).subspan(bytes_in_opening)));
  }
}

}  // namespace wavescale

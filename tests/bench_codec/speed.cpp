#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <functional>
#include <limits>
#include <memory>
#include <optional>

#include <fmt/core.h>
#include <zfp.h>

#include <wavescale/base/error.hpp>
#include <wavescale/base/random.hpp>
#include <wavescale/load/archive.hpp>
#include <wavescale/load/compress.hpp>
#include <wavescale/load/matrix_file.hpp>

#include "bench.hpp"

namespace wavescale::bench {
namespace {

constexpr double target_nrmse = 1e-3;
constexpr int rounds = 5;

Matrix tiled_with_jitter(const Matrix& source) {
  Matrix matrix(16384, 1024);
  Random random(1);
  for (std::size_t rank = 0; rank < matrix.ranks(); ++rank) {
    for (std::size_t step = 0; step < matrix.steps(); ++step) {
      matrix(rank, step) =
          source(rank % source.ranks(), step % source.steps()) * (1 + 0.03 * random.normal());
    }
  }
  return matrix;
}

/// The shortest times seen, in seconds.
struct Timer {
  double cpu = std::numeric_limits<double>::infinity();
  double wall = cpu;

  void run(const std::function<void()>& job) {
    const auto wall_start = std::chrono::steady_clock::now();
    const std::clock_t cpu_start = std::clock();
    job();
    cpu = std::min(cpu, static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC);
    wall =
        std::min(wall, std::chrono::duration<double>(std::chrono::steady_clock::now() - wall_start).count());
  }
};

struct Result {
  Timer encode;
  Timer decode;
  std::size_t bytes = 0;
};

/// zfp in its fixed-accuracy mode, into a buffer that is already in memory.
void run_zfp(Matrix& matrix, double tolerance, Bytes& buffer, Matrix& decoded, Result& result) {
  const std::unique_ptr<zfp_field, decltype(&zfp_field_free)> field(
      zfp_field_2d(matrix.values().data(), zfp_type_double, matrix.steps(), matrix.ranks()), zfp_field_free);
  const std::unique_ptr<zfp_stream, decltype(&zfp_stream_close)> zfp(zfp_stream_open(nullptr),
                                                                     zfp_stream_close);
  zfp_stream_set_accuracy(zfp.get(), tolerance);
  buffer.resize(zfp_stream_maximum_size(zfp.get(), field.get()));
  const std::unique_ptr<bitstream, decltype(&stream_close)> bits(stream_open(buffer.data(), buffer.size()),
                                                                 stream_close);
  zfp_stream_set_bit_stream(zfp.get(), bits.get());
  result.encode.run([&] { result.bytes = zfp_compress(zfp.get(), field.get()); });
  zfp_stream_rewind(zfp.get());
  zfp_field_set_pointer(field.get(), decoded.values().data());
  result.decode.run([&] { zfp_decompress(zfp.get(), field.get()); });
}

/// zfp's tolerance acts in powers of two. This is the largest that meets the target; finding it is not timed.
double zfp_tolerance(Matrix& matrix, Bytes& buffer, Matrix& decoded) {
  const auto [low, high] = std::ranges::minmax(matrix.values());
  double tolerance = std::exp2(std::ceil(std::log2(128 * target_nrmse * (high - low))));
  do {
    tolerance /= 2;
    Result ignored;
    run_zfp(matrix, tolerance, buffer, decoded, ignored);
  } while (errors_of(matrix, decoded).nrmse > target_nrmse);
  return tolerance;
}

void run_wavescale(const Matrix& matrix, Preset preset, unsigned threads, Matrix& decoded, Result& result) {
  Bytes bytes;
  result.encode.run([&] {
    bytes = compress(matrix, {.bound = {Bound::Kind::nrmse, target_nrmse}, .preset = preset}, threads);
  });
  result.bytes = bytes.size();
  result.decode.run([&] { Archive(std::move(bytes)).read_into(0, {}, decoded.span(), threads); });
  if (errors_of(matrix, decoded).nrmse > target_nrmse) {
    throw Error("a matrix came back outside its bound");
  }
}

void print_ratio(std::string_view what, double ratio, double least) {
  fmt::print("  {:36} {:5.2f}  at least {:.1f} {}\n", what, ratio, least, verdict(ratio >= least));
}

void report_file(const std::filesystem::path& path) {
  Matrix matrix = tiled_with_jitter(read_matrix(path));
  Matrix decoded(matrix.ranks(), matrix.steps());
  Bytes buffer;
  const double tolerance = zfp_tolerance(matrix, buffer, decoded);
  Result zfp;
  Result fast;
  Result standard;
  Result two_threads;
  for (int round = 0; round < rounds; ++round) {
    run_zfp(matrix, tolerance, buffer, decoded, zfp);
    run_wavescale(matrix, Preset::fast, 1, decoded, fast);
    run_wavescale(matrix, Preset::standard, 1, decoded, standard);
    run_wavescale(matrix, Preset::standard, 2, decoded, two_threads);
  }

  const double megabytes = 1e-6 * static_cast<double>(matrix.values().size_bytes());
  fmt::print("{}\n", path.filename().string());
  for (const auto& [name, result] : {std::pair{"zfp", zfp}, {"fast", fast}, {"default", standard}}) {
    fmt::print("  {:8} encodes {:4.0f} MB/s, decodes {:4.0f} MB/s, {:8} bytes\n", name,
               megabytes / result.encode.cpu, megabytes / result.decode.cpu, result.bytes);
  }
  const double size = static_cast<double>(fast.bytes) / static_cast<double>(zfp.bytes);
  fmt::print("  {:36} {:5.2f}  at most  0.5 {}\n", "fast: bytes over zfp's", size, verdict(size <= 0.5));
  print_ratio("fast: encoding speed over zfp's", zfp.encode.cpu / fast.encode.cpu, 1);
  print_ratio("fast: decoding speed over zfp's", zfp.decode.cpu / fast.decode.cpu, 1);
  print_ratio("default: encoding speed over zfp's", zfp.encode.cpu / standard.encode.cpu, 0.3);
  print_ratio("default: decoding speed over zfp's", zfp.decode.cpu / standard.decode.cpu, 0.6);
  print_ratio("two threads over one, encoding", standard.encode.wall / two_threads.encode.wall, 1.7);
  print_ratio("two threads over one, decoding", standard.decode.wall / two_threads.decode.wall, 1.7);
}

}  // namespace

void report_speed(const std::filesystem::path& folder) {
  fmt::print("Speed on 16384 x 1024 (each timing file tiled, with 3% jitter) at NRMSE 1e-3, best of {}\n",
             rounds);
  for (const std::string_view file : timing_files) {
    report_file(folder / file);
  }
}

}  // namespace wavescale::bench

// One tile's share of the scheme. The caller runs the transform, which spans tiles, between these steps:
//
//     encoder.load(...);       forward transform;      coding = plan.choose(merged plan.survey(...));
//     encoder.code(...);       inverse transform;      plan.accept(merged encoder.check(...));
//     bytes = encoder.finish();
//
// Without a bound it skips the inverse transform and the check.
#pragma once

#include <wavescale/load/ezw/plan.hpp>
#include <wavescale/load/ezw/transform.hpp>
#include <wavescale/load/tile/non_finite.hpp>

namespace wavescale::ezw {

class TileEncoder {
 public:
  /// It borrows both. `scratch` has the tile's shape, and is what the caller transforms.
  TileEncoder(MatrixView exact, MatrixSpan<double> scratch) : exact_(exact), scratch_(scratch) {}

  MatrixSpan<double> scratch() const { return scratch_; }

  void load(const Plan& plan, Work& work);
  void code(const Levels& levels, const ZerotreeCoding& coding, Work& work);
  /// Compares the decoder's values with the exact ones. If the coding has corrections, it corrects each cell
  /// that is too far off and returns no error.
  SquaredError check(const Plan& plan, const ZerotreeCoding& coding, Work& work);
  Bytes finish(Work& work);

 private:
  MatrixView exact_;
  MatrixSpan<double> scratch_;
  NonFiniteCells gaps_;
  Bytes passes_;
  Bytes corrections_;
};

/// Decodes in two steps, with the inverse transform between them. Throws InputError.
class TileDecoder {
 public:
  /// Puts the coefficients in `tile`, which it borrows.
  TileDecoder(ByteView bytes, const Levels& levels, const ZerotreeCoding& coding, MatrixSpan<double> tile);
  /// Turns the transformed tile into values.
  void finish(const Units& units, const ZerotreeCoding& coding) const;

 private:
  MatrixSpan<double> tile_;
  NonFiniteCells gaps_;
  Bytes corrections_;
};

}  // namespace wavescale::ezw

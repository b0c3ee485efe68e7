// The kinds of fault that real kernels have been reported to have. Each has several in the catalogue.
#pragma once

#include <string_view>

namespace conform::audit {

struct Kind {
  std::string_view text;
  bool needs_repeats = false;    // It shows only over several calls.
  bool needs_huge_tier = false;  // It shows only in tensors that span gigabytes.
};

inline constexpr Kind kCorrect{"honest"};  // As the released JSON spells it.

inline constexpr Kind kStrides{"strides ignored"};
inline constexpr Kind kUnitStride{"stride of a unit or broadcast axis"};
inline constexpr Kind kFormat{"memory format or storage offset"};
inline constexpr Kind kAlignment{"alignment assumed"};
inline constexpr Kind kTail{"tails and later tiles"};
inline constexpr Kind kNarrowOffsets{.text = "32-bit offsets", .needs_huge_tier = true};
inline constexpr Kind kLimit{"launch and argument limits"};
inline constexpr Kind kPadding{"padding read"};
inline constexpr Kind kAxis{"axis or rank assumed"};
inline constexpr Kind kEmpty{"empty tensors"};
inline constexpr Kind kPath{"one specialised path"};
inline constexpr Kind kPrecision{"lost precision"};
inline constexpr Kind kOverflow{"early overflow"};
inline constexpr Kind kNothingToAttend{"softmax over nothing"};
inline constexpr Kind kFiniteMask{"finite value for -inf"};
inline constexpr Kind kTiny{"epsilons and subnormals"};
inline constexpr Kind kSaturation{"16-bit saturation"};
inline constexpr Kind kSigns{"signedness"};
inline constexpr Kind kRequantise{"requantisation"};
inline constexpr Kind kZeroPoint{"zero points and scales"};
inline constexpr Kind kShuffleOrder{"shuffle order"};
inline constexpr Kind kHeadMap{"head map"};
inline constexpr Kind kBroadcast{"broadcasting"};
inline constexpr Kind kCausal{"causal diagonal"};
inline constexpr Kind kTiledOrder{"tiled layouts and pitches"};
inline constexpr Kind kFusion{"illegal or missing fusion"};
inline constexpr Kind kPieces{"sizes and offsets of pieces"};
inline constexpr Kind kValidation{"validation"};
inline constexpr Kind kWrites{"missing or stray writes"};
inline constexpr Kind kStale{.text = "stale caches", .needs_repeats = true};
inline constexpr Kind kRace{.text = "races and wave size", .needs_repeats = true};

}  // namespace conform::audit

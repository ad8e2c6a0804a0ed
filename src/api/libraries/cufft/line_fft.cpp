#include "api/libraries/cufft/line_fft.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

namespace simt::libraries::cufft {
namespace {

bool has_large_prime_factor(std::size_t length) {
    constexpr std::size_t kLargestSmallFactor = 64;
    for (std::size_t factor = 2; factor <= kLargestSmallFactor; ++factor) {
        while (length % factor == 0) length /= factor;
    }
    return length > 1;
}

/// exp(∓πi k²/length). The square is reduced as an integer, so that long transforms keep their precision.
std::vector<Complex> make_chirp(std::size_t length, bool is_inverse) {
    const double unit = (is_inverse ? 1 : -1) * std::numbers::pi / static_cast<double>(length);
    std::vector<Complex> chirp(length);
    for (std::size_t k = 0, square = 0; k < length; square = (square + 2 * k + 1) % (2 * length), ++k)
        chirp[k] = std::polar(1.0, unit * static_cast<double>(square));
    return chirp;
}

}  // namespace

LineFft::LineFft(std::size_t length, bool is_inverse)
    : length_(length),
      chirp_(has_large_prime_factor(length) ? make_chirp(length, is_inverse) : std::vector<Complex>()),
      input_(chirp_.empty() ? length : std::bit_ceil(2 * length - 1)),
      output_(input_.size()),
      fft_(input_.size(), is_inverse) {
    if (chirp_.empty()) return;
    const std::size_t padded = input_.size();
    for (std::size_t k = 0; k < length; ++k)
        input_[k] = input_[(padded - k) % padded] = std::conj(chirp_[k]) / static_cast<double>(padded);
    filter_.resize(padded);
    fft_.transform(input_.data(), filter_.data());
}

void LineFft::operator()(Complex* line, std::size_t stride) {
    if (chirp_.empty()) {
        for (std::size_t k = 0; k < length_; ++k) input_[k] = line[k * stride];
        fft_.transform(input_.data(), output_.data());
        for (std::size_t k = 0; k < length_; ++k) line[k * stride] = output_[k];
        return;
    }
    std::ranges::fill(input_, Complex());
    for (std::size_t k = 0; k < length_; ++k) input_[k] = line[k * stride] * chirp_[k];
    fft_.transform(input_.data(), output_.data());
    // Conjugating before and after turns the transform into its inverse.
    for (std::size_t k = 0; k < input_.size(); ++k) input_[k] = std::conj(output_[k] * filter_[k]);
    fft_.transform(input_.data(), output_.data());
    for (std::size_t k = 0; k < length_; ++k) line[k * stride] = std::conj(output_[k]) * chirp_[k];
}

}  // namespace simt::libraries::cufft

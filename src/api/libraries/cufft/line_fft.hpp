#pragma once

#include <complex>
#include <kissfft/kissfft.hh>
#include <vector>

namespace simt::libraries::cufft {

using Complex = std::complex<double>;

/// The discrete Fourier transform of one length and direction, without scaling.
///
/// kissfft takes quadratic time for a prime length. A length with a large prime factor is therefore handed to it as a
/// convolution whose length is a power of two, which is Bluestein's algorithm.
class LineFft {
public:
    LineFft(std::size_t length, bool is_inverse);

    /// Transforms, in place, the values that lie `stride` apart.
    void operator()(Complex* line, std::size_t stride);

private:
    std::size_t length_;
    std::vector<Complex> chirp_;  ///< Empty unless the transform is a convolution.
    std::vector<Complex> input_;
    std::vector<Complex> output_;
    std::vector<Complex> filter_;  ///< The spectrum of what the input is convolved with.
    kissfft<double> fft_;
};

}  // namespace simt::libraries::cufft

#include "api/libraries/cublas/openblas.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "api/libraries/cublas/errors.hpp"
#include "support/python_packages.hpp"

namespace simt::libraries::cublas {
namespace {

/// OpenBLAS spreads each call over the cores itself, and stops its threads before a fork, which no call may overlap.
std::mutex one_call;

// Loading OpenBLAS starts its threads, so programs that only link with cuBLAS never do. Looking its routines up in its
// own handle also keeps them apart from any other BLAS in the process.
void* library() {
    static void* const handle = [] {
        const std::vector<std::string> packaged = find_in_python_packages("scipy_openblas32/lib/libscipy_openblas.so");
        void* const opened =
            dlopen(packaged.empty() ? "libopenblas.so.0" : packaged[0].c_str(), RTLD_LAZY | RTLD_LOCAL);
        if (opened == nullptr)
            unsupported(fmt::format("OpenBLAS, so install the package libopenblas0 ({})", dlerror()));
        const auto unlock = [] { one_call.unlock(); };
        pthread_atfork([] { one_call.lock(); }, unlock, unlock);
        return opened;
    }();
    return handle;
}

cudaDataType work_type(std::initializer_list<Parameter> parameters) {
    bool complex = false;
    bool wide = false;
    for (const Parameter& parameter : parameters) {
        if (const auto* matrix = std::get_if<HostMatrix>(&parameter.value)) {
            complex |= is_complex(matrix->type->id);
            wide |= element_type(matrix->type->work).real == CUDA_R_64F;
        }
    }
    if (complex) return wide ? CUDA_C_64F : CUDA_C_32F;
    return wide ? CUDA_R_64F : CUDA_R_32F;
}

void* find_routine(std::string_view name, cudaDataType work) {
    const bool wide = element_type(work).real == CUDA_R_64F;
    std::string symbol = std::string(name) + '_';
    std::ranges::replace(symbol, '#', "sd"[wide]);
    std::ranges::replace(symbol, '?', (is_complex(work) ? "cz" : "sd")[wide]);
    void* routine = dlsym(library(), symbol.c_str());
    if (routine == nullptr) routine = dlsym(library(), ("scipy_" + symbol).c_str());  // Its name in scipy-openblas32.
    if (routine == nullptr) unsupported("an OpenBLAS that includes " + symbol);
    return routine;
}

// Vectors are made contiguous too. Some OpenBLAS kernels read a step beyond a strided one, and none takes a step of 0.
bool has_blas_layout(const HostMatrix& matrix) {
    return !is_tiled(matrix.order) && (matrix.rows <= 1 || matrix.row_step == 1) &&
           (matrix.columns <= 1 || matrix.column_step >= std::max<s64>(matrix.rows, 1));
}

/// Fortran takes each argument by address, and then the length of each string, which is always 1 here. A routine
/// ignores any further arguments, so one signature serves them all.
class FortranArguments {
public:
    FortranArguments() { words_.fill(1); }

    void add(const void* address) { words_.at(count_++) = reinterpret_cast<std::uintptr_t>(address); }
    void add(s64 size) { add(&(sizes_.at(count_) = static_cast<int>(size))); }
    void add(const HostMatrix& matrix) {
        add(matrix.data);
        if (matrix.shape == Shape::Vector) add(s64{1});
        if (matrix.shape == Shape::Matrix) add(std::max<s64>(matrix.columns > 1 ? matrix.column_step : matrix.rows, 1));
    }

    template <class Result>
    Result call(void* routine) const {
        const std::scoped_lock lock(one_call);
        return std::apply(
            [&](auto... word) { return reinterpret_cast<Result (*)(decltype(word)...)>(routine)(word...); }, words_);
    }

private:
    static constexpr std::size_t kMost = 16;

    std::array<std::uintptr_t, kMost> words_;
    std::array<int, kMost> sizes_{};
    std::size_t count_ = 0;
};

Number invoke(void* routine, const FortranArguments& arguments, cudaDataType work, Returns returns) {
    if (returns == Returns::Index) return arguments.call<int>(routine);
    if (returns == Returns::Nothing) {
        arguments.call<void>(routine);
        return 0;
    }
    switch (returns == Returns::Real ? element_type(work).real : work) {
        case CUDA_R_32F: return arguments.call<float>(routine);
        case CUDA_R_64F: return arguments.call<double>(routine);
        case CUDA_C_32F: return arguments.call<std::complex<float>>(routine);
        default: return arguments.call<std::complex<double>>(routine);
    }
}

}  // namespace

void load_openblas() { library(); }

void blas(std::string_view name, std::initializer_list<Parameter> parameters) {
    blas(name, parameters, Returns::Nothing);
}

Number blas(std::string_view name, std::initializer_list<Parameter> parameters, Returns returns) {
    const cudaDataType work = work_type(parameters);
    FortranArguments arguments;
    std::vector<std::pair<const HostMatrix*, HostMatrix>> copies;
    for (const Parameter& parameter : parameters) {
        if (const auto* letter = std::get_if<char>(&parameter.value)) arguments.add(letter);
        if (const auto* size = std::get_if<int>(&parameter.value)) arguments.add(size);
        if (const auto* integers = std::get_if<int*>(&parameter.value)) arguments.add(*integers);
        if (const auto* matrix = std::get_if<HostMatrix>(&parameter.value)) {
            const cudaDataType type = is_complex(matrix->type->id) ? work : element_type(work).real;
            const bool fits = matrix->type->id == type && has_blas_layout(*matrix);
            arguments.add(fits ? *matrix : copies.emplace_back(matrix, matrix->converted(type)).second);
        }
    }
    const Number result = invoke(find_routine(name, work), arguments, work, returns);
    for (const auto& [original, copy] : copies) {
        if (original->is_written) original->assign(copy);
    }
    return result;
}

}  // namespace simt::libraries::cublas

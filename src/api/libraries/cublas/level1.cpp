// Routines on vectors. Like BLAS, they take a negative length as zero.
#include <algorithm>

#include "api/libraries/cublas/openblas.hpp"
#include "api/libraries/cublas/routines.hpp"

namespace simt::libraries::cublas {
namespace {

constexpr s64 kRotmParameters = 5;

cudaDataType work_of(const Array& x) { return element_type(x.type).work; }
cudaDataType real_of(cudaDataType type) { return element_type(type).real; }

void require_types(const Array& x, bool others_agree = true) {
    require_supported(x.type == work_of(x) || x.type == CUDA_R_16F || x.type == CUDA_R_16BF,
                      "x does not have a floating-point type of at least 16 bits");
    require_supported(others_agree, "cuBLAS does not have this combination of types");
}

/// A routine on one vector finds no elements unless the increment is positive.
s64 length(s64 n, const Array& x) { return x.ld > 0 ? n : 0; }

void reduce(Routine& r, const char* name, Returns returns, s64 n, const Array& x, const Array& result) {
    const auto from = r.vector("x", x, length(n, x), Read);
    const auto to = r.scalar("result", result, Write);
    r.submit([=](const Batch& at) { at[to].set(0, 0, blas(name, {at[from].rows, at[from]}, returns)); });
}

}  // namespace

void scal(Routine& r, s64 n, Array alpha, Array x, Execution execution) {
    if (execution) require_types(x, alpha.type == work_of(x) && execution == work_of(x));
    const auto factor = r.scalar("alpha", alpha);
    const auto values = r.vector("x", x, length(n, x), ReadWrite);
    // OpenBLAS would turn a NaN into zero if alpha is zero, which a GPU does not.
    r.submit([=](const Batch& at) {
        const HostMatrix vector = at[values];
        vector.fill([&, scale = at[factor].get()](s64 i, s64) { return scale * vector.get(i); });
    });
}

void axpy(Routine& r, s64 n, Array alpha, Array x, Array y, Execution execution) {
    if (execution) require_types(x, y.type == x.type && alpha.type == work_of(x) && execution == work_of(x));
    const auto factor = r.scalar("alpha", alpha);
    const auto from = r.vector("x", x, n, {Read, factor});
    const auto to = r.vector("y", y, n, ReadWrite);
    r.submit([=](const Batch& at) { blas("?axpy", {n, at[factor], at[from], at[to]}); });
}

void copy(Routine& r, s64 n, Array x, Array y) {
    require_types(x, y.type == x.type);
    const auto from = r.vector("x", x, n, ReadSome);
    const auto to = r.vector("y", y, n, Write);
    r.submit([=](const Batch& at) { blas("?copy", {n, at[from], at[to]}); });
}

void swap(Routine& r, s64 n, Array x, Array y) {
    require_types(x, y.type == x.type);
    const auto first = r.vector("x", x, n, ReadSomeAndWrite);
    const auto second = r.vector("y", y, n, ReadSomeAndWrite);
    r.submit([=](const Batch& at) { blas("?swap", {n, at[first], at[second]}); });
}

void dot(Routine& r, bool conjugates, s64 n, Array x, Array y, Array result, Execution execution) {
    if (execution) require_types(x, y.type == x.type && result.type == x.type && execution == work_of(x));
    const char* const name = !is_complex(x.type) ? "?dot" : conjugates ? "?dotc" : "?dotu";
    if (r.settings.pointer_mode == CUBLAS_POINTER_MODE_HOST) {
        // NVIDIA's library hands over this one result with a copy, which can also go to the device.
        require(result.address != nullptr, "result is null", CUBLAS_STATUS_MAPPING_ERROR);
        if (is_device_memory(result.address)) r.settings.pointer_mode = CUBLAS_POINTER_MODE_DEVICE;
        r.waits = true;
    }
    const auto first = r.vector("x", x, n, Read);
    const auto second = r.vector("y", y, n, Read);
    const auto to = r.scalar("result", result, Write);
    r.submit([=](const Batch& at) {
        at[to].set(0, 0, blas(name, {at[first].rows, at[first], at[second]}, Returns::Element));
    });
}

void nrm2(Routine& r, s64 n, Array x, Array result, Execution execution) {
    if (execution) require_types(x, result.type == real_of(x.type) && execution == real_of(work_of(x)));
    reduce(r, is_complex(x.type) ? "#?nrm2" : "?nrm2", Returns::Real, n, x, result);
}

void asum(Routine& r, s64 n, Array x, Array result, Execution execution) {
    if (execution) require_types(x, result.type == real_of(work_of(x)) && execution == work_of(x));
    reduce(r, is_complex(x.type) ? "#?asum" : "?asum", Returns::Real, n, x, result);
}

void find_extreme(Routine& r, const char* name, s64 n, Array x, Array result) {
    require_types(x);
    reduce(r, name, Returns::Index, n, x, result);
}

void rot(Routine& r, s64 n, Array x, Array y, Array c, Array s, Execution execution) {
    if (execution) {
        require_types(x,
                      y.type == x.type && (s.type == x.type || s.type == real_of(x.type)) && execution == work_of(x));
    }
    c.type = real_of(c.type);
    const char* const name = is_complex(x.type) && !is_complex(s.type) ? "?#rot" : "?rot";
    const auto first = r.vector("x", x, n, ReadWrite);
    const auto second = r.vector("y", y, n, ReadWrite);
    const auto cosine = r.scalar("c", c);
    const auto sine = r.scalar("s", s);
    r.submit([=](const Batch& at) { blas(name, {n, at[first], at[second], at[cosine], at[sine]}); });
}

void rotm(Routine& r, s64 n, Array x, Array y, Array param, Execution execution) {
    if (execution) {
        require_types(x, !is_complex(x.type) && y.type == x.type && param.type == x.type && execution == work_of(x));
    }
    const auto first = r.vector("x", x, n, ReadWrite);
    const auto second = r.vector("y", y, n, ReadWrite);
    const auto rotation = r.scalar("param", param, ReadSome, kRotmParameters);
    r.submit([=](const Batch& at) { blas("?rotm", {n, at[first], at[second], at[rotation]}); });
}

void rotg(Routine& r, Array a, Array b, Array c, Array s) {
    const auto first = r.scalar("a", a, ReadWrite);
    const auto second = r.scalar("b", b, ReadWrite);
    const auto cosine = r.scalar("c", c, Write);
    const auto sine = r.scalar("s", s, Write);
    r.submit([=](const Batch& at) { blas("?rotg", {at[first], at[second], at[cosine], at[sine]}); });
}

void rotmg(Routine& r, Array d1, Array d2, Array x1, Array y1, Array param) {
    const auto x_scale = r.scalar("d1", d1, ReadWrite);
    const auto y_scale = r.scalar("d2", d2, ReadWrite);
    const auto x = r.scalar("x1", x1, ReadWrite);
    const auto y = r.scalar("y1", y1);
    const auto rotation = r.scalar("param", param, ReadSomeAndWrite, kRotmParameters);
    r.submit([=](const Batch& at) { blas("?rotmg", {at[x_scale], at[y_scale], at[x], at[y], at[rotation]}); });
}

}  // namespace simt::libraries::cublas

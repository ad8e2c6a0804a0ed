#pragma once

#include <cstddef>
#include <type_traits>

// Span's members are inlined even under -G, with no line information under clang, so accesses count on the user's line.
#if defined(__clang__) && defined(__CUDA__)
#define SIMT_DETAIL_INLINE __host__ __device__ __attribute__((always_inline, nodebug)) inline
#elif defined(__CUDACC__)
#define SIMT_DETAIL_INLINE __host__ __device__ __forceinline__
#else
#define SIMT_DETAIL_INLINE inline
#endif

namespace simt {

/// A view of elements in device memory, for use in kernels.
///
/// Indexing compiles to a plain access, so a kernel has the branches that its author wrote and no others. The simulator
/// checks every access against its allocation anyway.
template <class T>
class Span {
public:
    using element_type = T;
    using value_type = std::remove_cv_t<T>;

    Span() = default;
    SIMT_DETAIL_INLINE constexpr Span(T* data, std::size_t size) : data_(data), size_(size) {}

    /// Converts from a span whose elements are less `const` or `volatile`.
    template <class U, class = std::enable_if_t<std::is_convertible<U (*)[], T (*)[]>::value>>
    SIMT_DETAIL_INLINE constexpr Span(Span<U> other) : data_(other.data()), size_(other.size()) {}

    /// Takes any integer type, so that a negative index lands just before the span, as it would with a pointer.
    template <class Index>
    SIMT_DETAIL_INLINE constexpr T& operator[](Index index) const {
        return data_[index];
    }

    SIMT_DETAIL_INLINE constexpr T* data() const { return data_; }
    SIMT_DETAIL_INLINE constexpr std::size_t size() const { return size_; }
    SIMT_DETAIL_INLINE constexpr bool empty() const { return size_ == 0; }
    SIMT_DETAIL_INLINE constexpr T* begin() const { return data_; }
    SIMT_DETAIL_INLINE constexpr T* end() const { return data_ + size_; }

    SIMT_DETAIL_INLINE constexpr Span subspan(std::size_t offset, std::size_t count) const {
        return {data_ + offset, count};
    }
    SIMT_DETAIL_INLINE constexpr Span subspan(std::size_t offset) const { return {data_ + offset, size_ - offset}; }

private:
    T* data_ = nullptr;
    std::size_t size_ = 0;
};

#ifdef __CUDACC__

namespace detail {
extern __shared__ __align__(16) unsigned char dynamic_shared_memory[];
}

/// Gives a kernel its block's dynamic shared memory, whose size is `LaunchConfig::shared_bytes`.
template <class T>
SIMT_DETAIL_INLINE Span<T> dynamic_shared() {
    static_assert(alignof(T) <= 16, "dynamic shared memory is aligned to 16 bytes");
#ifdef __CUDA_ARCH__
    unsigned bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    return {reinterpret_cast<T*>(detail::dynamic_shared_memory), bytes / sizeof(T)};
#else
    return {};
#endif
}

#endif

}  // namespace simt

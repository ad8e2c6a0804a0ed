// Checks the arguments of CUDA's runtime API, and translates between its types and the runtime's.
#pragma once

#include <algorithm>
#include <bit>
#include <initializer_list>
#include <utility>

#include "api/cudart/entry.hpp"

namespace simt::runtime {
enum class ModuleId : u64;
struct KernelCall;
}  // namespace simt::runtime

namespace simt::cudart {

/// Dereferences a pointer that the program has passed, which must not be null.
template <class T>
T& deref(T* pointer) {
    require(pointer != nullptr);
    return *pointer;
}

inline void require_flags(unsigned flags, unsigned allowed) { require((flags & ~allowed) == 0); }

template <class T>
void require_one_of(T value, std::initializer_list<T> allowed) {
    require(std::ranges::find(allowed, value) != allowed.end());
}

// A table pairs each of CUDA's enumerators with the runtime's, and serves both directions.

template <class Cuda, class Ours, std::size_t kCount>
Ours from_cuda(const std::pair<Cuda, Ours> (&table)[kCount], Cuda value,
               ErrorCode if_unknown = ErrorCode::InvalidValue) {
    for (const auto& [cuda, ours] : table) {
        if (cuda == value) return ours;
    }
    throw_error(if_unknown);
}

template <class Cuda, class Ours, std::size_t kCount>
Cuda to_cuda(const std::pair<Cuda, Ours> (&table)[kCount], Ours value) {
    for (const auto& [cuda, ours] : table) {
        if (ours == value) return cuda;
    }
    throw_error(ErrorCode::Unknown);
}

inline constexpr std::pair<cudaFuncCache, CachePreference> kCachePreferences[] = {
    {cudaFuncCachePreferNone, CachePreference::None},
    {cudaFuncCachePreferShared, CachePreference::Shared},
    {cudaFuncCachePreferL1, CachePreference::L1},
    {cudaFuncCachePreferEqual, CachePreference::Equal},
};

/// Shared memory banks have been 4 bytes wide since Maxwell, so the setting is only checked.
inline void require_bank_size(cudaSharedMemConfig config) {
    require_one_of(config,
                   {cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeFourByte, cudaSharedMemBankSizeEightByte});
}

inline unsigned checked_device_flags(unsigned flags) {
    require_flags(flags, cudaDeviceMask);
    require(std::popcount(flags & cudaDeviceScheduleMask) <= 1);
    return flags;
}

// A handle of CUDA's holds the runtime's id. The two default streams have the same values in both.
#define SIMT_HANDLE(Handle, Id)                                          \
    inline Id id_of(Handle handle) { return std::bit_cast<Id>(handle); } \
    inline Handle handle_of(Id id) { return std::bit_cast<Handle>(id); }
SIMT_HANDLE(cudaEvent_t, EventId)
SIMT_HANDLE(cudaLibrary_t, ModuleId)
SIMT_HANDLE(cudaMemPool_t, PoolId)
SIMT_HANDLE(cudaGraph_t, GraphId)
SIMT_HANDLE(cudaGraphExec_t, ExecutableId)
SIMT_HANDLE(cudaGraphNode_t, NodeId)
SIMT_HANDLE(cudaUserObject_t, UserObjectId)
#undef SIMT_HANDLE

inline ArrayId id_of(cudaArray_const_t array) { return std::bit_cast<ArrayId>(array); }

/// Stream 0 means one of the two default streams, depending on how the caller was compiled.
inline StreamId id_of(cudaStream_t stream) {
    if (stream != nullptr) return std::bit_cast<StreamId>(stream);
    return api_thread().per_thread_default_stream ? StreamId::PerThread : StreamId::Legacy;
}

std::vector<NodeId> ids_of(const cudaGraphNode_t* nodes, size_t count);

// Graph nodes take the same parameters as direct calls do. These are defined beside those calls.
backend::Copy copy_1d(Context& context, void* to, const void* from, u64 bytes, cudaMemcpyKind kind);
backend::Copy copy_3d(Context& context, const cudaMemcpy3DParms* parameters);
backend::Copy to_symbol(Context& context, const void* symbol, const void* from, u64 bytes, u64 offset,
                        cudaMemcpyKind kind);
backend::Copy from_symbol(Context& context, void* to, const void* symbol, u64 bytes, u64 offset, cudaMemcpyKind kind);
Context& device_at(cudaMemLocation location);
Context& device_of_pool(const cudaMemPoolProps& properties);
bool allows_access(cudaMemAccessFlags flags);
void apply(const cudaLaunchAttribute& attribute, KernelCall& call);
KernelCall kernel_call(const cudaKernelNodeParams* parameters);
KernelCall kernel_call(const void* kernel, const cudaLaunchConfig_t* config);

}  // namespace simt::cudart

// What needs the device's own state: clusters, textures, the heap and the device runtime.
#include "isa/table.hpp"

namespace simt::isa {
namespace {

using enum Type;

void add_cluster_rows(Table& t) {
    t.service("barrier.cluster.arrive{.release,.relaxed}{.aligned}", {}, Service::ArriveInCluster, {}, {});
    t.composite("barrier.cluster.wait{.acquire}{.aligned}", {});
    t.service("simt_cluster_has_arrived", {}, Service::AwaitCluster, {Pred}, {});

    t.scalar("simt_map", Types<U32, U64>{}, []<class T>(T address, u32 rank, u32 own) -> T {
        constexpr T kWindow = T{kMostClusterBlocks} * 2 * kClusterStride;
        return address / kWindow * kWindow + (rank == own ? 0 : rank % kMostClusterBlocks + 1) * kClusterStride +
               address % kClusterStride;
    });
    for (const Type type : {U32, U64}) {
        t.composite("mapa{.shared::cluster}", {type});
        t.composite("getctarank{.shared::cluster}", {type});
    }
    t.scalar("simt_rank_of", Types<U32, U64>{}, []<class T>(T address, u32 own) {
        const auto field = static_cast<u32>(address / kClusterStride % (2 * kMostClusterBlocks));
        return field == 0 ? own : field - 1;
    });
}

void add_texture_rows(Table& t) {
    const std::string shapes = "(.1d,.2d,.3d,.a1d,.a2d)";
    for (const Type result : {U32, S32, F32}) {
        for (const Type coordinate : {S32, F32})
            t.composite("tex{.base,.level,.grad}" + shapes + ".v4", {result, coordinate});
        t.composite("tld4(.r,.g,.b,.a)(.2d,.a2d).v4", {result, F32});
    }
    for (const Type type : {B8, B16, B32, B64}) {
        t.composite("suld.b" + shapes + "{.ca,.cg,.cs,.cv}{.v2,.v4}(.trap,.clamp,.zero)", {type});
        t.composite("sust.b" + shapes + "{.wb,.cg,.cs,.wt}{.v2,.v4}(.trap,.clamp,.zero)", {type});
    }
    // The sources are the object, a layer and three coordinates; then what each service's comment says.
    for (const Type c : {S32, F32}) {
        t.service("simt_find_texel", {c}, Service::FindTexel, {B64, Pred}, {B64, B32, c, c, c});
        t.service("simt_sample", {c}, Service::Sample, {B32, B32, B32, B32}, {B64, B32, c, c, c, B32});
    }
    t.service("simt_gather", {F32}, Service::Gather, {B32, B32, B32, B32}, {B64, B32, F32, F32, F32, B32, B32});
    t.service("simt_find_in_surface(.trap,.clamp,.zero)", {}, Service::FindInSurface, {B64, Pred},
              {B64, B32, S32, S32, S32, B32});
}

/// Named `simt_call_` and the function's name. A dim3 is three sources.
void add_function_rows(Table& t) {
    t.service("simt_call_malloc", {}, Service::Allocate, {B64}, {B64});
    t.service("simt_call_free", {}, Service::Free, {}, {B64});
    const auto add = [&](const std::string& name, Service service, Type result, std::initializer_list<Type> sources) {
        t.service("simt_call___cudaCDP2" + name, {}, service, {result}, sources);
    };
    add("Malloc", Service::AllocateInto, B32, {B64, B64});
    add("Free", Service::Free, B32, {B64});
    add("GetParameterBufferV2", Service::PrepareLaunch, B64, {B64, B32, B32, B32, B32, B32, B32, B32});
    add("LaunchDeviceV2", Service::Launch, B32, {B64, B64});
    add("LaunchDeviceV2_ptsz", Service::Launch, B32, {B64, B64});
    add("GetLastError", Service::TakeError, B32, {});
    add("PeekAtLastError", Service::PeekAtError, B32, {});
    add("GetErrorString", Service::ErrorString, B64, {B32});
    add("GetErrorName", Service::ErrorName, B64, {B32});
    add("GetDevice", Service::StoreDevice, B32, {B64});
    // Children run one after another in the order of their launches, which is all that streams and events can ask.
    for (const char* name : {"StreamCreateWithFlags", "EventCreateWithFlags"})
        add(name, Service::StoreHandle, B32, {B64, B32});
    for (const char* name : {"StreamDestroy", "EventDestroy"}) add(name, Service::Succeed, B32, {B64});
    for (const char* name : {"EventRecord", "EventRecord_ptsz"}) add(name, Service::Succeed, B32, {B64, B64});
    for (const char* name : {"StreamWaitEvent", "StreamWaitEvent_ptsz"})
        add(name, Service::Succeed, B32, {B64, B64, B32});
}

}  // namespace

void add_service_rows(Table& t) {
    add_cluster_rows(t);
    add_texture_rows(t);
    add_function_rows(t);
}

}  // namespace simt::isa

#pragma once

#include "analysis/check/finding_log.hpp"
#include "analysis/check/origin_table.hpp"
#include "analysis/check/shadow_memory.hpp"

namespace simt::analysis {

/// Runs every check on one launch, whose blocks must run one at a time in a program that announces values.
class Checker final : public engine::Analysis {
public:
    Checker(const engine::Launch& launch, std::string kernel_name, const KernelFacts& facts,
            const memory::AddressSpace& memory, OriginTable& origins);
    ~Checker() override;

    engine::Observer& add_observer(engine::Block& block) override;

    /// By their generic addresses.
    void list_racing_words_in(std::unordered_set<Address>& words) { log_.racing_words = &words; }

    /// For when the launch has ended.
    std::vector<Finding> finish() { return log_.take_findings(); }

private:
    class Listener;

    void forget_accesses();

    FindingLog log_;
    OriginTable& origins_;
    SyncGraph graph_;
    ShadowMemory global_shadow_;
    std::vector<std::unique_ptr<Listener>> listeners_;
};

}  // namespace simt::analysis

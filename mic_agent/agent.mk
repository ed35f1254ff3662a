# The agent uses only the instructions that KNC and x86-64 share, so both files hold the same code.
# The user's CFLAGS stay out: -O3 adds prefetches and -Os fences, and KNC has neither.
AGENT_SOURCES := $(wildcard mic_agent/*.c)
AGENT_OBJECTS := $(patsubst %.c,$(BUILD)/agent/%.o,$(AGENT_SOURCES))
AGENT_FLAGS := $(LANGUAGE) -ffreestanding
AGENT_CC ?= gcc
KNC_SAFE_FLAGS := -O2 -march=x86-64 -mtune=k8 -mgeneral-regs-only \
	-mtune-ctrl=avoid_mfence,^pad_returns,^four_jump_limit \
	-fno-prefetch-loop-arrays -fno-tree-loop-distribute-patterns \
	-fcf-protection=none -fno-stack-protector -fno-pie -fno-asynchronous-unwind-tables \
	-falign-functions=1 -falign-jumps=1 -falign-loops=1 -falign-labels=1 \
	-Wa,mic_agent/no_cmov.s -Wa,-march=generic64+nocmov+nosse+nommx+no687
AGENT_LINK = $(AGENT_CC) -static -nostdlib -no-pie -Wl,--build-id=none,-z,noexecstack $^ -o $@

PRODUCTS += $(BUILD)/lib/micprof/agent-x86_64 $(BUILD)/lib/micprof/agent-k1om

$(BUILD)/agent/%.o: %.c mic_agent/no_cmov.s
	@mkdir -p $(@D)
	$(AGENT_CC) $(AGENT_FLAGS) $(KNC_SAFE_FLAGS) $(WARNINGS) -MMD -MP -c $< -o $@

$(BUILD)/lib/micprof/agent-x86_64: $(AGENT_OBJECTS)
	@mkdir -p $(@D)
	$(AGENT_LINK)

$(BUILD)/lib/micprof/agent-k1om: $(BUILD)/lib/micprof/agent-x86_64
	cp $< $@
	elfedit --output-mach k1om $@

include mic_agent/model/model.mk

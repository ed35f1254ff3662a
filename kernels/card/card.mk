# The gather workload for the card, built as the agent is. Only pass_MACHINE.c differs between the
# two files, so tests on x86-64 run all the rest of what the card will run.
CARD_SHARED := $(filter-out kernels/card/pass_%,$(wildcard kernels/card/*.c))
CARD_OBJECTS := $(patsubst %.c,$(BUILD)/agent/%.o,$(CARD_SHARED) \
	$(addprefix mic_agent/,machine.c runtime.c sys.c text.c))

PRODUCTS += $(BUILD)/lib/micprof/gather-x86_64 $(BUILD)/lib/micprof/gather-k1om

$(BUILD)/agent/kernels/card/%.o: AGENT_FLAGS += -g
tidy/kernels/card/%: TIDY_FLAGS = $(AGENT_FLAGS)

$(BUILD)/lib/micprof/gather-%: $(CARD_OBJECTS) $(BUILD)/agent/kernels/card/pass_%.o
	@mkdir -p $(@D)
	$(AGENT_LINK)
	$(if $(filter k1om,$*),elfedit --output-mach k1om $@)

include kernels/card/calibrate/calibrate.mk

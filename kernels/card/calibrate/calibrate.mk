# The known-answer loops, built as the gather workload is. Only vector_MACHINE.c differs.
CALIBRATE_SHARED := $(filter-out kernels/card/calibrate/vector_%,$(wildcard kernels/card/calibrate/*.c))
CALIBRATE_OBJECTS := $(patsubst %.c,$(BUILD)/agent/%.o,$(CALIBRATE_SHARED)) \
	$(filter-out %/gather.o,$(CARD_OBJECTS))

PRODUCTS += $(BUILD)/lib/micprof/calibrate-x86_64 $(BUILD)/lib/micprof/calibrate-k1om

$(BUILD)/lib/micprof/calibrate-%: $(CALIBRATE_OBJECTS) $(BUILD)/agent/kernels/card/calibrate/vector_%.o
	@mkdir -p $(@D)
	$(AGENT_LINK)
	$(if $(filter k1om,$*),elfedit --output-mach k1om $@)

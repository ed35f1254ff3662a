# make bench [ROWS='report gathers'] [INPUTS='loop threads']: see docs/performance.md.
BENCH_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/speed/*.c))
TEST_TOOLS += $(BENCH_TOOLS)

.PHONY: bench bench-programs
bench-programs: $(PRODUCTS) $(BENCH_TOOLS) $(BUILD)/tests/programs/crew

bench: | $(filter deps,$(MAKECMDGOALS))
	@+$(IN_PARALLEL) bench-programs
	@python3 tests/bench/speed $(BUILD) $(if $(ROWS),--rows $(ROWS)) $(if $(INPUTS),--inputs $(INPUTS))

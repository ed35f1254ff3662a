# The model's logic under the unit tests, and the programs that run on it.
MODEL_TESTS := $(filter $(BUILD)/tests/unit/model_%,$(UNIT_TESTS))
$(MODEL_TESTS): $(patsubst %.c,$(BUILD)/obj/%.o,$(MODEL_LOGIC) tests/model/memory.c)

# Valgrind cannot run sanitized programs, so these never are.
ON_MODEL := $(BUILD)/tests/model
TEST_INPUTS += $(addprefix $(ON_MODEL)/,answers sharing habits product-gcc product-clang)
ON_MODEL_FLAGS = $(LANGUAGE) $(WARNINGS) -O2 -g -pthread

# Static, which spares each capture and report the C library's debug information.
$(ON_MODEL)/%: tests/model/%.c tests/model/lines.h
	@mkdir -p $(@D)
	$(CC) $(ON_MODEL_FLAGS) -static $< -o $@

# Two files, since that is what it takes for Valgrind to trip over clang's debug information.
$(ON_MODEL)/product-%: tests/model/product.c tests/model/product_loop.c tests/model/product.h
	@mkdir -p $(@D)
	$* $(ON_MODEL_FLAGS) -fopenmp -mavx2 $(filter %.c,$^) -o $@

tidy/tests/model/product%: TIDY_FLAGS = $(LANGUAGE) -fopenmp -mavx2

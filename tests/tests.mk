# Each tests/unit/NAME_test.c is a cmocka program. It finds built files under $MICPROF_BUILD.
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/unit/%,$(wildcard tests/unit/*_test.c))

-include tests/binaries/binaries.mk

$(BUILD)/tests/unit/%: $(BUILD)/obj/tests/unit/%.o $(HOST_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(SANITIZERS) $(LDFLAGS) $^ $(HOST_LIBS) -lcmocka -o $@

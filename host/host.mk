# The host tool, and the archive that it shares with the unit tests.
HOST_PACKAGES := glib-2.0 hwloc libdw libelf libzstd libxxhash smartcols jansson libdeflate
# Pairs of fields that the SLP vectoriser loads at once stall on the stores that just wrote them.
HOST_FLAGS = $(LANGUAGE) -ffp-contract=off -fno-tree-slp-vectorize -DMICPROF_VERSION='"$(VERSION)"' \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(HOST_PACKAGES)))
HOST_LIBS = $(shell pkg-config --libs $(HOST_PACKAGES)) -lZydis -lpfm -lcsv -lsupc++ -lm

HOST_SOURCES := $(wildcard host/*/*.c events_knc/*.c mic_agent/shape/*.c)
HOST_ARCHIVE := $(BUILD)/obj/libmicprof.a

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(HOST_FLAGS) $(WARNINGS) $(SANITIZERS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(HOST_ARCHIVE): $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out host/cli/main.c,$(HOST_SOURCES)))
	rm -f $@
	$(AR) qcs $@ $^

include host/render/page/page.mk

PRODUCTS += $(BUILD)/bin/micprof

$(BUILD)/bin/micprof: $(BUILD)/obj/host/cli/main.o $(HOST_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(SANITIZERS) $(LDFLAGS) $^ $(HOST_LIBS) -o $@

# The model: a Valgrind tool, linked with Valgrind's core into one static file.
# What lies directly in this folder needs no Valgrind, and the unit tests link it too.
MODEL_LOGIC := $(wildcard mic_agent/model/*.c)
MODEL_SOURCES := $(MODEL_LOGIC) $(wildcard mic_agent/model/valgrind/*.c) mic_agent/shape/shape.c
MODEL_FLAGS = $(LANGUAGE) -ffreestanding -DVGA_amd64 -DVGO_linux -DVGP_amd64_linux \
	-DVGPV_amd64_linux_vanilla $(patsubst -I%,-isystem %,$(shell pkg-config --cflags valgrind))

# The core's functions that the tool replaces, and those that are to do nothing: reading debug
# information (3.19 aborts on clang's), warnings, core files, changes to the environment, and the
# type check of each translation, which takes a seventh of its time.
MODEL_WRAPPED := disInstr_AMD64 $(addprefix vgPlain_,getenv message reap_threads should_we_trace_this_child)
MODEL_SILENCED := $(addprefix vgPlain_,di_notify_mmap umsg dmsg pp_ExeContext make_coredump \
	env_setenv env_remove_valgrind_env_stuff) sanityCheckIRSB

PRODUCTS += $(BUILD)/lib/micprof/model

# Vector loads of what has just been stored in pieces would stall.
# Valgrind's callbacks come with parameters that the model has no use for.
$(BUILD)/model/%.o: %.c
	@mkdir -p $(@D)
	$(AGENT_CC) $(MODEL_FLAGS) -O2 -fno-stack-protector -fcf-protection=none -fno-pie \
		-fno-strict-aliasing -fno-tree-slp-vectorize $(WARNINGS) -Wno-unused-parameter -MMD -MP -c $< -o $@

$(BUILD)/lib/micprof/model: $(MODEL_SOURCES:%.c=$(BUILD)/model/%.o)
	@mkdir -p $(@D)
	$(AGENT_CC) -static -nostdlib -no-pie -u _start -Wl,--build-id=none,--strip-debug \
		-Wl,-Ttext-segment=$(shell pkg-config --variable=valt_load_address valgrind) \
		$(foreach name,$(MODEL_WRAPPED) $(MODEL_SILENCED),-Xlinker --wrap=$(name)) \
		$(foreach name,$(MODEL_SILENCED),-Xlinker --defsym=__wrap_$(name)=quiet_nothing) \
		$^ $(shell pkg-config --libs valgrind) -lgcc-sup-amd64-linux -o $@

tidy/mic_agent/model/valgrind/%: TIDY_FLAGS = $(MODEL_FLAGS)

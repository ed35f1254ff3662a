# micprof-kernel. Each file in loops/ is compiled once for every form.
KERNEL_PROGRAM := $(BUILD)/bin/micprof-kernel
KERNEL_LOOPS := $(wildcard kernels/loops/*.c)
KERNEL_SOURCES := $(wildcard kernels/*.c) $(KERNEL_LOOPS)
KERNEL_FLAGS = -std=c99 -D_GNU_SOURCE -I. -fopenmp -DKERNEL_HWLOC -DKERNEL_X86_FORMS \
	-DMICPROF_VERSION='"$(VERSION)"' $(patsubst -I%,-isystem %,$(shell pkg-config --cflags hwloc))
KERNEL_AVX2_FLAGS := -DVEC_AVX2 -mavx2
KERNEL_AVX512_FLAGS := -DVEC_AVX512 -mavx512f
KERNEL_OBJECTS := $(KERNEL_SOURCES:%.c=$(BUILD)/obj/%.o) \
	$(foreach form,avx2 avx512,$(KERNEL_LOOPS:%.c=$(BUILD)/obj/%.$(form).o))

PRODUCTS += $(KERNEL_PROGRAM)

# The loops' machine code is what gets profiled, so CFLAGS may not change its shape.
$(BUILD)/obj/kernels/loops/%.o: KERNEL_SHAPE := -O2 -fno-tree-vectorize -fno-unroll-loops -fno-lto

define kernel_compile
@mkdir -p $(@D)
$(CC) $(KERNEL_FLAGS) $(WARNINGS) $(SANITIZERS) $(CPPFLAGS) $(CFLAGS) -g $(KERNEL_SHAPE) $(1) \
	-MMD -MP -c $< -o $@
endef

$(BUILD)/obj/kernels/%.o: kernels/%.c
	$(call kernel_compile)

$(BUILD)/obj/kernels/%.avx2.o: kernels/%.c
	$(call kernel_compile,$(KERNEL_AVX2_FLAGS))

$(BUILD)/obj/kernels/%.avx512.o: kernels/%.c
	$(call kernel_compile,$(KERNEL_AVX512_FLAGS))

$(KERNEL_PROGRAM): $(KERNEL_OBJECTS)
	@mkdir -p $(@D)
	$(CC) -fopenmp $(SANITIZERS) $(LDFLAGS) $^ $(shell pkg-config --libs hwloc) -lm -o $@

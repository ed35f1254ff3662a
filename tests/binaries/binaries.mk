# ELF files for the tests of host/binary. Their flags are fixed, since the tests know their code.
FIXTURE_SOURCES := tests/binaries
FIXTURES := $(BUILD)/tests/binaries
FIXTURE_FLAGS := -O2 -g -march=haswell -fopenmp

# $(call fixture,NAME,SOURCES,COMMAND); COMMAND may use $$@ and $$<.
define fixture
TEST_INPUTS += $(FIXTURES)/$1
$(FIXTURES)/$1: $2 $(FIXTURE_SOURCES)/binaries.mk
	@mkdir -p $$(@D)
	$3
endef
compiled = $(eval $(call fixture,$1,$(addprefix $(FIXTURE_SOURCES)/,$2),$3 $$< -o $$@))
derived = $(eval $(call fixture,$1,$(FIXTURES)/$2,$3))

PROGRAM := program.c include/pick.h
PROGRAM_GCC := gcc $(FIXTURE_FLAGS) -Wl,--build-id
$(call compiled,gcc,$(PROGRAM),$(PROGRAM_GCC) -gdwarf-5 -fpie -pie)
$(call compiled,gcc-dwarf2,$(PROGRAM),$(PROGRAM_GCC) -gdwarf-2 -fno-pie -no-pie)
$(call compiled,gcc-dwarf3.so,$(PROGRAM),$(PROGRAM_GCC) -gdwarf-3 -fpic -shared)
$(call compiled,gcc-dwarf4,$(PROGRAM),$(PROGRAM_GCC) -gdwarf-4 -fcf-protection -z ibtplt)
$(call compiled,gcc-split,$(PROGRAM),$(PROGRAM_GCC) -gsplit-dwarf)
$(call compiled,gcc-no-id,$(PROGRAM),gcc $(FIXTURE_FLAGS) -Xlinker --build-id=none)
$(call compiled,gcc.o,$(PROGRAM),gcc $(FIXTURE_FLAGS) -c)
$(call compiled,clang,$(PROGRAM),clang $(FIXTURE_FLAGS) -gdwarf-5)
$(call compiled,clang-dwarf4,$(PROGRAM),clang $(FIXTURE_FLAGS) -gdwarf-4)
$(call compiled,g++,templates.cpp,g++ -std=c++17 $(FIXTURE_FLAGS))
$(call compiled,clang++,templates.cpp,clang++ -std=c++17 $(FIXTURE_FLAGS))
$(call compiled,gfortran,solver.f90,gfortran -O0 -g -fopenmp -J $(FIXTURES))
$(call compiled,x86,x86.s,gcc -nostdlib -static)
$(call compiled,knc-as-x86,knc.s knc.inc,gcc -nostdlib -static)
$(call compiled,spmv-as-x86,spmv_knc.s knc.inc,gcc -nostdlib -static)
$(call compiled,indices,indices.s,gcc -nostdlib -static)
$(call compiled,knc-indices-as-x86,knc_indices.s knc.inc,gcc -nostdlib -static)
$(foreach compiler,gcc clang,$(foreach cpu,skylake skylake-avx512,\
	$(call compiled,strides-$(compiler)-$(cpu),strides.c,$(compiler) -O3 -march=$(cpu))))

AS_K1OM = cp $$< $$@ && elfedit --output-mach k1om $$@
$(call derived,knc,knc-as-x86,$(AS_K1OM))
$(call derived,knc-indices,knc-indices-as-x86,$(AS_K1OM))
$(call derived,spmv.mic,spmv-as-x86,$(AS_K1OM))
$(call derived,stripped.so,gcc-dwarf3.so,strip $$< -o $$@)
$(call derived,compressed,gcc,objcopy --compress-debug-sections=zlib $$< $$@)
$(call derived,compressed-zstd,gcc,objcopy --compress-debug-sections=zstd $$< $$@)
$(call derived,compressed-gnu,gcc,objcopy --compress-debug-sections=zlib-gnu $$< $$@)

KEEP_DEBUG = objcopy --only-keep-debug --compress-debug-sections $$< $$@.debug
LINK_DEBUG = objcopy --strip-all --add-gnu-debuglink=$$@.debug $$< $$@
$(call derived,separate,gcc,$(KEEP_DEBUG) && $(LINK_DEBUG))
$(call derived,separate-no-id,gcc-no-id,$(KEEP_DEBUG) && $(LINK_DEBUG))

# dwz moves what two files have in common to a third. One link is absolute and one relative.
TWINS = cp $$< $$@ && cp $$< $$@.twin && dwz -m $$@.common
$(call derived,dwz,gcc,$(TWINS) -M $$(abspath $$@.common) $$@ $$@.twin)
$(call derived,dwz5,gcc,$(TWINS) -r --dwarf-5 $$@ $$@.twin)

# Offload executables. Each holds a relocatable k1om file, ahead of any linked one.
$(call compiled,knc-as-x86.o,knc.s knc.inc,gcc -c)
$(call derived,knc.o,knc-as-x86.o,$(AS_K1OM))
offload = $(eval $(call fixture,$1,$(FIXTURE_SOURCES)/offload.S $(FIXTURES)/x86 \
	$(FIXTURES)/knc.o $(FIXTURES)/spmv.mic,gcc -nostdlib -static -Xassembler -I$(FIXTURES) $2 $$< -o $$@))
$(call offload,offload-icc,-DCARD='"spmv.mic"' -DICC_NAME='"app?iccoutAb12Cd"')
$(call offload,offload-gcc,-DCARD='"spmv.mic"')
$(call offload,offload-unlinked)
$(call derived,offload-stripped,offload-icc,strip $$< -o $$@)

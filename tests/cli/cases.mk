$(BUILD)/tests/programs/regions: PROGRAM_FLAGS := -fopenmp

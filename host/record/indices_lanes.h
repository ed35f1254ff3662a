/* From an instruction to the registers that the agent is to read, and from those to addresses. */
#pragma once

#include "host/binary/vector_operand.h"
#include "mic_agent/shape/shape.h"
#include "mic_agent/wire.h"

struct wire_operand lanes_registers(const struct vector_operand *operand);

struct shape_execution lanes_execution(const struct vector_operand *operand,
                                       const struct wire_vector *vector);

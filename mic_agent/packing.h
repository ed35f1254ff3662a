/* How samples are packed on the wire: three bytes each, where nothing else has changed.
 *
 * A byte with bit 0 clear starts a sample, a 24-bit word of event, time step and address slot. An
 * odd byte is an operation with LEB128 operands, which sets the state of the samples after it.
 * Thread, time and period start at 0 in each message; the addresses last as long as the stream.
 */
#pragma once

enum packing_operation {
    PACKING_THREAD = 1, /* pid, tid */
    PACKING_TIME = 3,   /* signed difference in ns */
    PACKING_ADDRESS =
        5, /* signed difference from the last one; it takes the next slot, in a circle */
    PACKING_PERIOD = 7, /* events that a sample stands for, where that varies */
    PACKING_CPU = 9,    /* in place of the message's, where the ring is a thread's */
};

enum {
    PACKING_SAMPLE_SIZE = 3,
    PACKING_EVENT_SHIFT = 1,
    PACKING_EVENT_MASK = 15,
    PACKING_STEP_SHIFT = 5, /* a step of N > 0 moves the time to the start of the Nth next tick */
    PACKING_STEP_MASK = 63,
    PACKING_SLOT_SHIFT = 11,
    PACKING_SLOTS = 1 << 13,
    PACKING_TICK_NS = 100000,
};

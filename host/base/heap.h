/* Page faults, and unmapping while other threads run, would take a quarter of an analysis. */
#pragma once

/* From here on the heaps keep what is freed, and ask for huge pages. */
void heap_prepare_for_analysis(void);

/* For a new thread, which has a heap of its own. It does nothing before the call above. */
void heap_prepare_thread(void);

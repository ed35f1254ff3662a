#include "host/binary/forms.h"

enum { ISA_COUNT = ISA_K1OM + 1 };

struct form_tree form_tree;
static unsigned node_count = ISA_COUNT, form_count;
static GMutex growth;

void forms_remember(enum isa isa, struct span head, const struct form *form)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&growth);
    if (form_count == FORM_LIMIT || node_count + head.size > FORM_NODE_LIMIT ||
        forms_find(isa, head))
        return;
    _Atomic uint16_t *link = &form_tree.links[isa][head.data[0]];
    for (size_t i = 1; i < head.size; i++) {
        if (!*link)
            *link = node_count++;
        link = &form_tree.links[*link][head.data[i]];
    }
    form_tree.forms[form_count] = *form;
    *link = FORM_NODE_LIMIT + form_count++;
}

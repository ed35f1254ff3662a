/* A hash join with chained buckets, whose matches are summed by group. */
#include "common.h"

enum { ORDERS = 300000, ITEMS = 2000000, CUSTOMERS = 100000, BUCKET_BITS = 18 };

struct order {
    uint64_t key;
    int customer, date;
    struct order *next;
};

struct item {
    uint64_t order_key;
    float price, discount;
    int date;
};

static struct order orders[ORDERS], *buckets[1 << BUCKET_BITS];
static struct item items[ITEMS];
static double revenue[CUSTOMERS];

static struct order **bucket_of(uint64_t key)
{
    return &buckets[key * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS)];
}

static void build(void)
{
    for (int i = 0; i < ORDERS; i++) {
        struct order **bucket = bucket_of(orders[i].key);
        orders[i].next = *bucket;
        *bucket = &orders[i];
    }
}

static void probe(void)
{
    for (const struct item *item = items; item < items + ITEMS; item++)
        for (const struct order *order = *bucket_of(item->order_key); order; order = order->next)
            if (order->key == item->order_key && order->date < item->date)
                revenue[order->customer] += item->price * (1 - item->discount);
}

int main(void)
{
    for (int i = 0; i < ORDERS; i++)
        orders[i] = (struct order){.key = random_below(2 * ORDERS),
                                   .customer = random_below(CUSTOMERS),
                                   .date = random_below(2000)};
    for (int i = 0; i < ITEMS; i++)
        items[i] = (struct item){random_below(2 * ORDERS), 100 * random_unit(), 0.1 * random_unit(),
                                 random_below(3000)};
    build();
    probe();
    printf("%g\n", sum_of(revenue, CUSTOMERS));
}

/* Tables: how they are written, what their columns mean, and how they fit a binary. */
#include "tests/unit/binary_fixtures.h"

#include "host/import/sheet_capture.h"
#include "host/warnings/provenance.h"

/* Each event as "NAME ADDRESS=EVENTS[/SAMPLES]...;", or the error. */
static char *summary_of(const char *text, size_t size)
{
    g_autoptr(GError) error = NULL;
    AUTO(sheet) *sheet = sheet_parse(text, size, &error);
    if (!sheet)
        return g_strdup(error->message);
    GString *summary = g_string_new(NULL);
    for (guint i = 0; i < sheet->events->len; i++) {
        const struct sheet_event *event = &g_array_index(sheet->events, struct sheet_event, i);
        g_string_append(summary, event->column->event.name);
        for (guint k = 0; k < event->counts->len; k++) {
            const struct sheet_count *count = &g_array_index(event->counts, struct sheet_count, k);
            g_string_append_printf(
                summary, " %lx=%lu",
                g_array_index(sheet->rows, struct sheet_row, count->row).address.hex,
                count->events);
            if (count->samples)
                g_string_append_printf(summary, "/%lu", count->samples);
        }
        g_string_append_c(summary, ';');
    }
    return g_string_free(summary, false);
}

static void assert_reads(const char *text, const char *pattern)
{
    g_autofree char *summary = summary_of(text, strlen(text));
    if (!g_pattern_match_simple(pattern, summary))
        fail_msg("%s\ngave: %s\nnot:  %s", text, summary, pattern);
}

static void every_form_gives_the_clean_result(G_GNUC_UNUSED void **state)
{
    const char *clean = "count 10=1600000 2a=400000;";
    static const char *const forms[] = {
        "address,count\n0x10,1600000\n0x2a,400000\n",
        "ADDRESS\tCount\r\n0X10\t1,600,000\r\n0x2A\t400,000",
        "address;count\r0x10;1.600.000\r0x2a;400.000\r",
        "address;count\n0x10;1 600 000\n0x2a;400\u00a0000\n",
        "address;count\n0x10;1\u202f600\u202f000\n0x2a;400\240000\n",
        "address;count\n0x10;1'600'000\n0x2a;400’000\n",
        "address;count\n0x10;1,6E+06\n0x2a;400.000,00\n",
        "address,count\n0x10,1.6E+06\n0x2a,400000.0\n",
        "address,count\n0x10,\"16,00,000\"\n0x2a,4e5\n",
        "address,count (millions)\n0x10,1.600\n0x2a,0.4\n",
        "\ufeff\"Address\" , \"count\"\n\n 0x10 , \"1,600,000\" ,,\n0x20,\n,\n0x2a,400000\n",
        "sep=;\nA 5\" title\nAddress, and more\n\naddress;count\n0x10;1600000\n0x2a;400000\n",
        "# address,count\n10,1600000\n# 0x20,5\n2ah,400000\nTotal,2000000\nThe end\n",
        "count|address\n1600000|0x10\ncount|address\n400000|0x2a\n",
        "address,count\nBlock 1:,2000000\n0x10,1600000\n0x2a,400000\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        assert_reads(forms[i], clean);
    assert_reads(
        "Address,Assembly,count\n0x10,Block 1:,1600000\n0x10,\"jz 0x2a <Block 2>\",1600000\n"
        "0x2a,loop:,\n0x2a,\"a,\nb\",400000\n",
        clean);
    assert_reads("Source Line,Address,CPI Rate,count:Total,count: Self,Retiring,Why\n"
                 "7,0x10,0.5,80%,1600000,3%,hot\n8,0x2a,2,20%,400000,4%,\n",
                 clean);
}

static void utf16_is_read_in_either_order(G_GNUC_UNUSED void **state)
{
    static const char *const encodings[] = {"UTF-16LE", "UTF-16BE"};
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        size_t size;
        g_autofree char *text = g_convert("\ufeffAddress\tcount\r\n0x10\t1\u00a0600\r\n", -1,
                                          encodings[i], "UTF-8", NULL, &size, NULL);
        g_autofree char *summary = summary_of(text, size);
        assert_string_equal(summary, "count 10=1600;");
    }
}

static void columns_are_found_by_header(G_GNUC_UNUSED void **state)
{
    assert_reads("Address,hardware event sample count:code_cache_miss:Self,"
                 "Hardware Event Count:L2_READ_MISS,Hardware Event Count:CODE_CACHE_MISS:Self\n"
                 "0x10,3,70,900\n",
                 "L2_READ_MISS 10=70;CODE_CACHE_MISS 10=900/3;");
    assert_reads("address,samples,l2 read miss\n0x10,2,50\n", "L2_READ_MISS 10=50/2;");
    assert_reads("Address\tCPU Time: Total\tCPU Time: Self\n0x10\t1%\t0.024s\n0x11\t2%\t3.5ms\n"
                 "0x12\t9%\t1.250\n",
                 "CPU Time 10=24000000 11=3500000 12=1250000000;");
    assert_reads("Address;CPU Time (ms)\n0x10;0,5\n0x11;1,250\n", "CPU Time 10=500000 11=1250000;");
    assert_reads("Address;a;b\n0x10;1.600.000;2.000\n", "a 10=1600000;b 10=2000;");
}

static void names_give_causes(G_GNUC_UNUSED void **state)
{
    const char *text = "Address,misses,L2_DATA_WRITE_MISS_MEM_FILL,CODE_CACHE_MISS,Clockticks,"
                       "INST_RETIRED.ANY,MEM_UOPS_RETIRED.ALL_STORES_PS,branch-misses\n"
                       "0x10,1,1,1,1,1,1,1\n";
    static const enum event_cause causes[] = {CAUSE_READ, CAUSE_WRITE, CAUSE_CODE,  CAUSE_ANY,
                                              CAUSE_ANY,  CAUSE_WRITE, CAUSE_BRANCH};
    AUTO(sheet) *sheet = sheet_parse(text, strlen(text), NULL);
    assert_int_equal(sheet->events->len, G_N_ELEMENTS(causes));
    for (guint i = 0; i < G_N_ELEMENTS(causes); i++) {
        const struct sheet_column *column =
            g_array_index(sheet->events, struct sheet_event, i).column;
        assert_int_equal(column->event.cause, causes[i]);
        assert_int_equal(column->event.precision, PRECISION_SKID);
        assert_int_equal(column->is_known, i > 0);
    }
}

static void doubts_name_the_line_and_the_cause(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"title\naddress;count\n0x10;5\n0x11;1.600\n", "line 4: '1.600' *ambiguous*"},
        {"address;count\n0x10;1,600,000\n0x11;1.600\n", "line 3: '1.600' *ambiguous*"},
        {"address,count\r\n0x10,1,600,000\r\n", "line 2: 4 cells*quotation marks"},
        {"address,count\n0x10,2.5\n", "line 2: *not a whole number*"},
        {"address,count\n0x10,-4\n", "line 2: *negative"},
        {"address,count\n0x10,1.6M\n", "line 2: *write it out*"},
        {"address,count\n0x10,12%\n", "line 2: *percentage*"},
        {"address;count\n0x10;1,60,0\n", "line 2: *groups of three"},
        {"address,count\n0x10,1e19\n", "line 2: *more than 10^18"},
        {"address,count\n0x10,1e18\n0x11,1\n", "line 3: *adds up to more*"},
        {"address,count\n0x10,5\n,7\n", "line 3: the count 7 has no address"},
        {"address,count\n0x10,5\n4.01E+08,7\n", "line 3: '4.01E+08' is not an address*"},
        {"address,count\n0x10,5\n0x11;7\n", "line 3: '0x11;7' is not an address*"},
        {"address,count\n0x10,5\n\"0x11,7\n0x12,1\n", "line 3: a quotation mark*"},
        {"address,asm,count\n0x10,\"a,5\n0x11,b\",7\n", "line 2: a quotation mark*"},
        {"address,asm,count\n10,\"a,5\n11,b,7\n", "line 2: a quotation mark*"},
        {"address,count\n0x10,5\naddress,cycles\n", "line 3: a second header*"},
        {"address,count,COUNT\n0x10,5,6\n", "line 1: columns 2 and 3 both hold count*"},
        {"address,ip,count\n0x10,0x10,6\n", "line 1: columns 1 and 2 both hold addresses*"},
        {"address,count,samples\n0x10,5,0\n", "line 2: only one of the columns*"},
        {"address,module,count\n0x10,a,5\n0x10,b,6\n", "line 3: column 'module' has 'b'*"},
        {"address,event,count\n0x10,a,5\n0x10,b,6\n", "line 3: column 'event' has 'b'*"},
        {"address,assembly,count\n0x10,Block 1:,5\n0x20,Block 2:,\n0x20,ret,1\n",
         "line 3: the block of line 2 *expand*"},
        {"address,assembly\n0x10,ret\n", "line 1: no column holds event counts"},
        {"address,count\n", "line 1: no row *"},
        {"0x10,5\n", "none of the first * is a header*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_reads(cases[i][0], cases[i][1]);
}

static void a_table_past_its_limits_is_refused(G_GNUC_UNUSED void **state)
{
    g_autofree char *commas = g_strnfill(SHEET_COLUMN_LIMIT, ',');
    g_autofree char *wide = g_strconcat("address,count\n0x10,1", commas, "2\n", NULL);
    assert_reads(wide, "line 2: more than 1024 columns*");
    g_autofree char *digits = g_strnfill(SHEET_CELL_LIMIT + 1, '0');
    g_autofree char *long_cell = g_strconcat("address,count\n0x10,", digits, "\n", NULL);
    assert_reads(long_cell, "line 2: *a cell of more than*");

    g_autoptr(GString) sparse = g_string_new(NULL);
    g_string_printf(sparse, "address%scount\n", commas + 1);
    for (int i = 0; i <= SHEET_AREA_LIMIT / SHEET_COLUMN_LIMIT; i++)
        g_string_append(sparse, "0x10\n");
    assert_reads(sparse->str, "line 32770: *at most * cells");
}

static struct capture *capture_of(const char *text, const char *wanted)
{
    AUTO(sheet) *sheet = sheet_parse(text, strlen(text), NULL);
    g_autofree char *binary = fixture_path("knc");
    struct capture *capture = sheet_capture(sheet, binary, wanted, NULL);
    assert_non_null(capture);
    return capture;
}

static void sums_become_samples_and_totals(G_GNUC_UNUSED void **state)
{
    AUTO(capture) *capture = capture_of("address,count,code_cache_miss\n"
                                        "0x401004,3000000000000,7\n0x40101c,5000000000000,30\n",
                                        NULL);
    AUTO(profile) *profile = profile_load(capture, &(struct query){0}, NULL);
    assert_int_equal(profile->total.events, 8000000000000);
    assert_int_equal(profile->total.samples, 8);
    const struct location_tally *first = numbering_value(&profile->locations, 0);
    assert_int_equal(first->whole.samples, 3);
    assert_true(capture->events[0].has_inferred_samples);

    uint64_t code_misses;
    assert_string_equal(capture->run->events[1].name, "CODE_CACHE_MISS");
    assert_true(provenance_count(capture, 1, NO_ID, &code_misses));
    assert_int_equal(code_misses, 37);
    assert_int_equal(capture->run->events[1].period, 0);
}

static void any_of_many_events_can_be_chosen(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) header = g_string_new("address");
    g_autoptr(GString) row = g_string_new("0x401004");
    for (int i = 1; i <= 3 * WIRE_EVENT_LIMIT; i++) {
        g_string_append_printf(header, ",e%d", i);
        g_string_append_printf(row, ",%d", i);
    }
    g_string_append_printf(header, ",CODE_CACHE_MISS\n%s,9\n", row->str);
    AUTO(capture) *capture = capture_of(header->str, "E40");
    AUTO(profile) *profile = profile_load(capture, &(struct query){.event = "E40"}, NULL);
    assert_int_equal(profile->total.events, 40);
    assert_string_equal(capture->run->events[0].name, "e1");
    assert_string_equal(capture->run->events[WIRE_EVENT_LIMIT - 1].name, "CODE_CACHE_MISS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_clean_result),
        cmocka_unit_test(utf16_is_read_in_either_order),
        cmocka_unit_test(columns_are_found_by_header),
        cmocka_unit_test(names_give_causes),
        cmocka_unit_test(doubts_name_the_line_and_the_cause),
        cmocka_unit_test(a_table_past_its_limits_is_refused),
        cmocka_unit_test(sums_become_samples_and_totals),
        cmocka_unit_test(any_of_many_events_can_be_chosen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

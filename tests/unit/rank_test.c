

#include "tests/unit/assertions.h"

#include "host/record/rank.h"

static struct rank rank_in(const char *variables)
{
    g_auto(GStrv) environment = g_strsplit(variables, " ", -1);
    return rank_find(environment);
}

static void launchers_are_recognised(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *variables;
        int32_t number;
        uint32_t count;
    } cases[] = {
        {"HOME=/", WIRE_NONE, 0},
        {"OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=8 PMIX_RANK=3", 3, 8},
        {"PMI_RANK=0 PMI_SIZE=1", 0, 1},
        {"PMI_ID=5", 5, 0},
        {"PMIX_RANK=2", 2, 0},
        {"PMI_RANK=9 PMI_SIZE=4", 9, 0},
        {"PMI_RANK=-1", WIRE_NONE, 0},
        {"PMI_RANK=x PMI_SIZE=2", WIRE_NONE, 0},
        {"SLURM_PROCID=2 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4 SLURM_NTASKS=64", 2, 4},
        {"PMIX_RANK=2 SLURM_PROCID=2 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4", 2, 4},
        /* A batch script, an salloc shell, and `srun --pty bash` */
        {"SLURM_PROCID=0 SLURM_NTASKS=64", WIRE_NONE, 0},
        {"SLURM_PROCID=0 SLURM_STEP_ID=4294967290 SLURM_STEP_NUM_TASKS=4", WIRE_NONE, 0},
        {"PMIX_RANK=0 SLURM_PROCID=0 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1", WIRE_NONE, 0},
        /* An mpirun whose daemons srun started */
        {"PMI_RANK=17 PMI_SIZE=32 PMIX_RANK=1 SLURM_PROCID=1 SLURM_STEP_ID=0 "
         "SLURM_STEP_NUM_TASKS=2",
         17, 32},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct rank rank = rank_in(cases[i].variables);
        if (rank.number != cases[i].number || rank.count != cases[i].count)
            fail_msg("%s gave rank %d of %u", cases[i].variables, rank.number, rank.count);
    }
}

static void a_job_is_the_same_in_its_ranks_only(G_GNUC_UNUSED void **state)
{
#define STEP "SLURM_JOB_ID=7 SLURM_STEP_NUM_TASKS=2 SLURM_STEP_ID="
    assert_int_equal(rank_in(STEP "0 SLURM_PROCID=0").job, rank_in(STEP "0 SLURM_PROCID=1").job);
    assert_int_not_equal(rank_in(STEP "0 SLURM_PROCID=0").job,
                         rank_in(STEP "1 SLURM_PROCID=0").job);

    /* An mpirun starts its own node's ranks outside the step that it makes for the others. */
    assert_int_equal(rank_in("SLURM_JOB_ID=7 PMI_RANK=0").job, rank_in(STEP "3 PMI_RANK=1").job);
}

static void names_hold_rank_and_host(G_GNUC_UNUSED void **state)
{
    static const struct {
        struct rank rank;
        const char *host, *pattern;
        bool is_default;
        const char *path;
    } cases[] = {
        {{WIRE_NONE}, "n1", "micprof.data", true, "micprof.data"},
        {{3, 8}, "n1.example.org", "micprof.data", true, "micprof.r3.n1.data"},
        {{0, 1}, "n1", "micprof.data", true, "micprof.r0.n1.data"},
        {{0, 1}, "n1", "run.data", false, "run.data"},
        {{3, 0}, "root@mic0", "a.b/run", false, "a.b/run.r3.mic0"},
        {{3, 8}, "172.31.1.1", ".run", false, ".run.r3.172-31-1-1"},
        {{3, 8}, "model:cores=4", "run.data", false, "run.r3.model.data"},
        {{3, 8}, "../x", "%h/run.data", false, "host/run.r3.data"},
        {{3, 8}, "n1", "run.%r", false, "run.3"},
        {{3, 8}, "n1", "%%r-100%-%x.%", false, "%r-100%-%x.r3.n1.%"},
        {{3, 8}, "n1", "/dev/null", false, "/dev/null"},
        {{WIRE_NONE}, "n1", "%h-%r.data", false, "n1-0.data"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path =
            rank_path(cases[i].rank, cases[i].host, cases[i].pattern, cases[i].is_default);
        assert_string_equal(path, cases[i].path);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(launchers_are_recognised),
                                       cmocka_unit_test(a_job_is_the_same_in_its_ranks_only),
                                       cmocka_unit_test(names_hold_rank_and_host)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

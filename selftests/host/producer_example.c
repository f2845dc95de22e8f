// SPDX-License-Identifier: GPL-2.0-only
/* The example runtime, which is on the path. */
#include "service_fixture.h"

#define NR_INFERENCES	12
enum { INT8_OPERATIONS = 5, INT8_LAYERS, FLOAT_OPERATIONS, FLOAT_LAYERS };

static pid_t run_example(const char *file)
{
	pid_t child = fork();

	if (!child) {
		dup2(creat("stdout", 0600), STDOUT_FILENO);
		execlp("example-runtime", "example-runtime", "12", file, NULL);
		_exit(127);
	}
	return child;
}

static void expect_everything(struct __test_metadata *_metadata, const struct heard *heard)
{
	char result[64] = {};

	EXPECT_LT(0, read(open("stdout", O_RDONLY), result, sizeof(result) - 1));
	EXPECT_STREQ("12 of 12 images classified correctly\n", result);
	EXPECT_EQ(NR_INFERENCES, heard->totals[PMUPIPE_INFERENCES_RUN]);
	EXPECT_EQ(2, heard->totals[PMUPIPE_BACKENDS_REGISTERED]);
	EXPECT_EQ(1, heard->totals[PMUPIPE_NETWORK_UNLOADS]);
	EXPECT_EQ(NR_INFERENCES * 4 * 62 * 62 * 9, heard->totals[INT8_OPERATIONS]);
	EXPECT_EQ(NR_INFERENCES, heard->totals[INT8_LAYERS]);
	EXPECT_EQ(NR_INFERENCES * 2, heard->totals[FLOAT_LAYERS]);
	EXPECT_EQ(3, count_typed(heard, "layer"));
	EXPECT_EQ(NR_INFERENCES, count_typed(heard, "inference"));
	EXPECT_EQ(NR_INFERENCES * 3, count_typed(heard, "workload_execution"));
	EXPECT_EQ(1 + NR_INFERENCES * 8, count_messages(heard, PMUPIPE_MSG_EVENT));
}

TEST_F(service, the_example_works_file_only)
{
	ASSERT_TRUE(exits_cleanly(run_example("out")));
	ASSERT_TRUE(hear_file(&self->heard, "out"));
	expect_everything(_metadata, &self->heard);
}

TEST_F(service, the_example_works_live)
{
	pid_t child;

	setenv(PMUPIPE_SOCKET_VARIABLE, SOCKET_PATH, true);
	child = run_example(NULL);
	ASSERT_TRUE(mock_accept(self->listener, &self->heard));
	EXPECT_TRUE(mock_record(&self->heard));
	ASSERT_TRUE(exits_cleanly(child));
	expect_everything(_metadata, &self->heard);
}

TEST_HARNESS_MAIN

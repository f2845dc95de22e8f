/* SPDX-License-Identifier: MIT */
/*
 * A service's counters. They may be registered at any time, and get the next
 * free uids, from 0 to 65534.
 *
 * Text is ASCII and not empty. An identifier has only letters, digits and '_'.
 * -EINVAL: a string breaks these rules. -EEXIST: the name is taken.
 */
#ifndef PMUPIPE_COUNTERS_H
#define PMUPIPE_COUNTERS_H

#include "service.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Samples hold the value itself, rather than how much it has risen. */
#define PMUPIPE_COUNTER_ABSOLUTE	(1U << 0)
/* It is drawn in steps, rather than interpolated. */
#define PMUPIPE_COUNTER_STEP		(1U << 1)

/**
 * struct pmupipe_counter_info - a counter to register
 * @size: sizeof(struct pmupipe_counter_info)
 * @category: an identifier; a category begins with its first counter
 * @name: text, unique in the category
 * @description: text
 * @units: an identifier, or NULL
 * @multiplier: a value times this is what is shown; 0 stands for 1
 * @flags: PMUPIPE_COUNTER_*
 * @device: the uid of a device, or 0
 * @set: the uid of a counter set, or 0
 * @cores: it takes a uid for each; 0 stands for those of its device, or for one
 */
struct pmupipe_counter_info {
	size_t size;
	const char *category;
	const char *name;
	const char *description;
	const char *units;
	double multiplier;
	uint32_t flags;
	uint32_t device;
	uint32_t set;
	uint32_t cores;
};

/* These return a uid from 1, of a sequence that is not the counters'. @name is text. */
int pmupipe_counter_register_device(struct pmupipe_service *service, const char *name,
				    unsigned int cores);
/* Of a set's counters, @count can run at once. @name is an identifier. */
int pmupipe_counter_register_set(struct pmupipe_service *service, const char *name,
				 unsigned int count);
/* Returns its uid; that of core k is k more. -ENOSPC: too few uids are left. */
int pmupipe_counter_register(struct pmupipe_service *service,
			     const struct pmupipe_counter_info *info);

enum pmupipe_standard_counter {
	PMUPIPE_NETWORK_LOADS = 0,
	PMUPIPE_NETWORK_UNLOADS = 1,
	PMUPIPE_BACKENDS_REGISTERED = 2,
	PMUPIPE_BACKENDS_UNREGISTERED = 3,
	PMUPIPE_INFERENCES_RUN = 4,
};

/* Registers Arm NN's five, for the program to update. -EEXIST unless they come first. */
int pmupipe_counter_register_standard(struct pmupipe_service *service);

/* The rest take no lock, and return -ENOENT for a uid that is not registered. */
int pmupipe_counter_set(struct pmupipe_service *service, unsigned int uid, uint64_t value);
int pmupipe_counter_add(struct pmupipe_service *service, unsigned int uid, uint64_t amount);
int pmupipe_counter_subtract(struct pmupipe_service *service, unsigned int uid, uint64_t amount);
int pmupipe_counter_increment(struct pmupipe_service *service, unsigned int uid);
/* Neither this nor sampling changes the value. */
int pmupipe_counter_read(struct pmupipe_service *service, unsigned int uid, uint64_t *value);
/* 1 or 0. */
int pmupipe_counter_is_registered(struct pmupipe_service *service, unsigned int uid);

#ifdef __cplusplus
}
#endif

#endif

/* SPDX-License-Identifier: MIT */
/*
 * The timeline: a graph of entities, and the events that happen to them.
 *
 * While the timeline is not active, these calls send nothing and succeed. What
 * one call writes is sent whole or not at all: -ENOBUFS means that the buffers
 * are full and -EMSGSIZE that none is large enough, and both count as a drop.
 * Text is ASCII, or the result is -EINVAL.
 */
#ifndef PMUPIPE_TIMELINE_H
#define PMUPIPE_TIMELINE_H

#include "service.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Arm NN's GUID for a text. Its top bit is set. */
uint64_t pmupipe_guid_static(const char *text);
/* 1, 2, 3 and so on, across the process. */
uint64_t pmupipe_guid_dynamic(void);

/* 1 or 0. */
int pmupipe_timeline_is_active(struct pmupipe_service *service);

/*
 * A network's structure is kept until it is unloaded, and is sent again at each
 * activation. It waits for buffers, so -ENOBUFS does not apply.
 */
int pmupipe_network_load(struct pmupipe_service *service, uint64_t *network);
/* @name may be NULL. @inputs are the layers that feed this one. */
int pmupipe_network_add_layer(struct pmupipe_service *service, uint64_t network, const char *name,
			      const uint64_t *inputs, size_t nr_inputs, uint64_t *layer);
/* A workload is a layer's work on one backend, such as "CpuRef". */
int pmupipe_network_add_workload(struct pmupipe_service *service, uint64_t network, uint64_t layer,
				 const char *backend_id, uint64_t *workload);
void pmupipe_network_unload(struct pmupipe_service *service, uint64_t network);

/*
 * An execution is one run of a workload. Whatever belongs to an inference or
 * execution whose beginning was not sent in this activation is left out too, so
 * pass the GUIDs on without checking. One that was not sent is 0.
 */
int pmupipe_inference_begin(struct pmupipe_service *service, uint64_t network,
			    uint64_t *inference);
int pmupipe_execution_begin(struct pmupipe_service *service, uint64_t inference, uint64_t workload,
			    uint64_t *execution);
int pmupipe_execution_end(struct pmupipe_service *service, uint64_t execution);
int pmupipe_inference_end(struct pmupipe_service *service, uint64_t inference);

enum pmupipe_relationship {
	PMUPIPE_RELATIONSHIP_RETENTION = 0,	/* the head owns the tail */
	PMUPIPE_RELATIONSHIP_EXECUTION = 1,	/* the tail is an event of the head */
	PMUPIPE_RELATIONSHIP_DATA = 2,		/* the head uses the tail's data */
	PMUPIPE_RELATIONSHIP_LABEL = 3,		/* the tail is a label of the head */
};

/* The static GUIDs of these texts are the classes of a life's first and last event. */
#define PMUPIPE_START_OF_LIFE	"ARMNN_PROFILING_SOL"
#define PMUPIPE_END_OF_LIFE	"ARMNN_PROFILING_EOL"

/*
 * Single messages. One with an @owner, which is any GUID but 0, is structure:
 * it is kept like a network's, until pmupipe_timeline_forget() of that owner.
 *
 * A label's GUID is the static one of its text. Arm NN's well-known labels,
 * such as "name", "type" and "child", are declared already.
 */
int pmupipe_timeline_label(struct pmupipe_service *service, uint64_t owner, const char *text);
int pmupipe_timeline_entity(struct pmupipe_service *service, uint64_t owner, uint64_t guid);
int pmupipe_timeline_event_class(struct pmupipe_service *service, uint64_t owner, uint64_t guid,
				 uint64_t name_label);
/* @attribute is a label, an event class or 0. */
int pmupipe_timeline_relationship(struct pmupipe_service *service, uint64_t owner,
				  enum pmupipe_relationship type, uint64_t head, uint64_t tail,
				  uint64_t attribute);
/* An event of the calling thread, and its relationship to @entity. Time 0 is now. */
int pmupipe_timeline_event(struct pmupipe_service *service, uint64_t owner, uint64_t entity,
			   uint64_t event_class, uint64_t timestamp_ns);
void pmupipe_timeline_forget(struct pmupipe_service *service, uint64_t owner);

#ifdef __cplusplus
}
#endif

#endif

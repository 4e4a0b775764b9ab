/* A capture of the database `d` on a MySQL that is not there. The linker hands the calls that would
 * reach a server, and the events for the consumer, to stand_in.c, which checks those events. */
#pragma once

#include "fuzz.h"
#include "source/mysql/capture/capture.h"

typedef struct {
    silt_mysql_config config;
    silt_source source;
    silt_capture capture;
    silt_tracked *table; /* d.t */
} stand_in;

/* Takes two bytes of the input: the kind of server and of feed, and the mapping of types. */
void stand_in_open(stand_in *self, silt_slice *input);
void stand_in_clear(stand_in *self);

/* Makes the table live, with the definition of a CREATE TABLE. False if that is refused. */
bool stand_in_define(stand_in *self, silt_slice create);

/* Each call of this gives the server's next packet. False at the end. */
extern bool (*stand_in_next_packet)(silt_slice *out);

#include "job/target.h"

void silt_target_clear(silt_target *target) {
    silt_strings_clear(&target->primary_keys);
    silt_strings_clear(&target->partition_keys);
    silt_options_clear(&target->options);
}

void silt_target_locate(const silt_target *target, const silt_stream *stream, char **out_database,
                        char **out_table) {
    *out_database = silt_strdup(target->database ? target->database : stream->database);
    *out_table = silt_strdup(target->table ? target->table : stream->table);
}

char *silt_stream_name(const silt_stream *stream) {
    return silt_sprintf("%s.%s", stream->database, stream->table);
}

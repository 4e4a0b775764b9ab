/* The part of DuckDB's C API that Silt uses, as of version 1.5. The library is large and slow to
 * load, so it is opened when a query first needs it and called through `silt_duck`. */
#pragma once

#include "base/mem.h"

/* Handles. Those that have a destroy_ function below are destroyed through their address. */
typedef struct duck_config_ *duck_config;
typedef struct duck_database_ *duck_database;
typedef struct duck_connection_ *duck_connection;
typedef struct duck_statement_ *duck_statement;
typedef struct duck_pending_ *duck_pending;
typedef struct duck_chunk_ *duck_chunk;
typedef struct duck_vector_ *duck_vector;
typedef struct duck_type_ *duck_type;
typedef struct duck_table_function_ *duck_table_function;
typedef struct duck_scalar_function_ *duck_scalar_function;
typedef struct duck_bind_info_ *duck_bind_info;
typedef struct duck_init_info_ *duck_init_info;
typedef struct duck_call_info_ *duck_call_info;

typedef enum { DUCK_SUCCESS, DUCK_ERROR } duck_state;
typedef enum { DUCK_READY, DUCK_NOT_READY, DUCK_FAILED, DUCK_NO_TASKS } duck_pending_state;

typedef enum {
    DUCK_BOOLEAN = 1,
    DUCK_TINYINT = 2,
    DUCK_SMALLINT = 3,
    DUCK_INTEGER = 4,
    DUCK_BIGINT = 5,
    DUCK_FLOAT = 10,
    DUCK_DOUBLE = 11,
    DUCK_TIMESTAMP = 12,
    DUCK_DATE = 13,
    DUCK_TIME = 14,
    DUCK_HUGEINT = 16,
    DUCK_VARCHAR = 17,
    DUCK_BLOB = 18,
    DUCK_DECIMAL = 19,
    DUCK_LIST = 24,
    DUCK_STRUCT = 25,
} duck_type_id;

typedef struct {
    uint64_t unused[3];
    void *unused_pointers[2];
    void *internal;
} duck_result;

#define DUCK_INLINE_BYTES 12

typedef union {
    struct {
        uint32_t size;
        char bytes[DUCK_INLINE_BYTES]; /* padded with zeros */
    } small;
    struct {
        uint32_t size;
        char prefix[4];
        const char *bytes;
    } large;
} duck_string;

typedef struct {
    uint64_t offset, length;
} duck_list_entry;

#define DUCK_FUNCTIONS(F)                                                                          \
    F(uint64_t, vector_size, void)                                                                 \
    F(void, free, void *)                                                                          \
    F(duck_state, create_config, duck_config *)                                                    \
    F(duck_state, set_config, duck_config, const char *, const char *)                             \
    F(void, destroy_config, duck_config *)                                                         \
    F(duck_state, open_ext, const char *, duck_database *, duck_config, char **)                   \
    F(void, close, duck_database *)                                                                \
    F(duck_state, connect, duck_database, duck_connection *)                                       \
    F(void, disconnect, duck_connection *)                                                         \
    F(void, interrupt, duck_connection)                                                            \
    F(duck_state, query, duck_connection, const char *, duck_result *)                             \
    F(duck_state, prepare, duck_connection, const char *, duck_statement *)                        \
    F(const char *, prepare_error, duck_statement)                                                 \
    F(void, destroy_prepare, duck_statement *)                                                     \
    F(duck_state, pending_prepared_streaming, duck_statement, duck_pending *)                      \
    F(duck_pending_state, pending_execute_task, duck_pending)                                      \
    F(const char *, pending_error, duck_pending)                                                   \
    F(duck_state, execute_pending, duck_pending, duck_result *)                                    \
    F(void, destroy_pending, duck_pending *)                                                       \
    F(const char *, result_error, duck_result *)                                                   \
    F(duck_type, column_logical_type, duck_result *, uint64_t)                                     \
    F(duck_chunk, fetch_chunk, duck_result)                                                        \
    F(void, destroy_result, duck_result *)                                                         \
    F(uint64_t, data_chunk_get_size, duck_chunk)                                                   \
    F(void, data_chunk_set_size, duck_chunk, uint64_t)                                             \
    F(duck_vector, data_chunk_get_vector, duck_chunk, uint64_t)                                    \
    F(void, destroy_data_chunk, duck_chunk *)                                                      \
    F(void *, vector_get_data, duck_vector)                                                        \
    F(uint64_t *, vector_get_validity, duck_vector)                                                \
    F(void, vector_ensure_validity_writable, duck_vector)                                          \
    F(void, unsafe_vector_assign_string_element_len, duck_vector, uint64_t, const char *,          \
      uint64_t)                                                                                    \
    F(duck_vector, list_vector_get_child, duck_vector)                                             \
    F(duck_state, list_vector_reserve, duck_vector, uint64_t)                                      \
    F(duck_state, list_vector_set_size, duck_vector, uint64_t)                                     \
    F(duck_vector, struct_vector_get_child, duck_vector, uint64_t)                                 \
    F(duck_type, create_logical_type, duck_type_id)                                                \
    F(duck_type, create_decimal_type, uint8_t, uint8_t)                                            \
    F(duck_type, create_list_type, duck_type)                                                      \
    F(duck_type, create_struct_type, duck_type *, const char **, uint64_t)                         \
    F(duck_type_id, get_type_id, duck_type)                                                        \
    F(uint8_t, decimal_width, duck_type)                                                           \
    F(uint8_t, decimal_scale, duck_type)                                                           \
    F(duck_type, list_type_child_type, duck_type)                                                  \
    F(uint64_t, struct_type_child_count, duck_type)                                                \
    F(duck_type, struct_type_child_type, duck_type, uint64_t)                                      \
    F(void, destroy_logical_type, duck_type *)                                                     \
    F(duck_table_function, create_table_function, void)                                            \
    F(void, table_function_set_name, duck_table_function, const char *)                            \
    F(void, table_function_set_extra_info, duck_table_function, void *, void (*)(void *))          \
    F(void, table_function_set_bind, duck_table_function, void (*)(duck_bind_info))                \
    F(void, table_function_set_init, duck_table_function, void (*)(duck_init_info))                \
    F(void, table_function_set_local_init, duck_table_function, void (*)(duck_init_info))          \
    F(void, table_function_set_function, duck_table_function,                                      \
      void (*)(duck_call_info, duck_chunk))                                                        \
    F(void, table_function_supports_projection_pushdown, duck_table_function, bool)                \
    F(duck_state, register_table_function, duck_connection, duck_table_function)                   \
    F(void, destroy_table_function, duck_table_function *)                                         \
    F(void *, bind_get_extra_info, duck_bind_info)                                                 \
    F(void, bind_add_result_column, duck_bind_info, const char *, duck_type)                       \
    F(void, bind_set_cardinality, duck_bind_info, uint64_t, bool)                                  \
    F(void *, init_get_extra_info, duck_init_info)                                                 \
    F(uint64_t, init_get_column_count, duck_init_info)                                             \
    F(uint64_t, init_get_column_index, duck_init_info, uint64_t)                                   \
    F(void, init_set_max_threads, duck_init_info, uint64_t)                                        \
    F(void, init_set_init_data, duck_init_info, void *, void (*)(void *))                          \
    F(void *, function_get_init_data, duck_call_info)                                              \
    F(void *, function_get_local_init_data, duck_call_info)                                        \
    F(void, function_set_error, duck_call_info, const char *)                                      \
    F(duck_scalar_function, create_scalar_function, void)                                          \
    F(void, scalar_function_set_name, duck_scalar_function, const char *)                          \
    F(void, scalar_function_add_parameter, duck_scalar_function, duck_type)                        \
    F(void, scalar_function_set_return_type, duck_scalar_function, duck_type)                      \
    F(void, scalar_function_set_extra_info, duck_scalar_function, void *, void (*)(void *))        \
    F(void, scalar_function_set_function, duck_scalar_function,                                    \
      void (*)(duck_call_info, duck_chunk, duck_vector))                                           \
    F(void, scalar_function_set_volatile, duck_scalar_function)                                    \
    F(void, scalar_function_set_special_handling, duck_scalar_function)                            \
    F(duck_state, register_scalar_function, duck_connection, duck_scalar_function)                 \
    F(void, destroy_scalar_function, duck_scalar_function *)                                       \
    F(void *, scalar_function_get_extra_info, duck_call_info)                                      \
    F(void, scalar_function_set_error, duck_call_info, const char *)

typedef struct {
#define DUCK_MEMBER(result, name, ...) result (*name)(__VA_ARGS__);
    DUCK_FUNCTIONS(DUCK_MEMBER)
#undef DUCK_MEMBER
} silt_duck_api;

extern silt_duck_api silt_duck; /* filled in once silt_duck_load has succeeded */

SILT_CHECKED silt_status silt_duck_load(silt_error *err);

/* Makes loading several times faster: DuckDB looks for its 40,000 symbols in itself before all
 * other libraries. Only for Silt's own program, since one that embeds it may replace some of them.
 */
void silt_duck_bind_to_itself(void);

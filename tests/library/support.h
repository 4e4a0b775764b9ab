/* What the library's tests share. They see only the public header. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <silt/silt.h>

extern silt_failure failure;
extern silt_env *env; /* in batch mode on a new warehouse, for each test */
extern char warehouse[];

int open_env(void **state);
int close_env(void **state);

#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test_setup_teardown(name, open_env, close_env)

#define OK(call) check_code((call), SILT_SUCCESS, "", __FILE__, __LINE__)
#define FAILS(call, code, text) check_code((call), (code), (text), __FILE__, __LINE__)
#define RUN(sql) OK(silt_env_execute(env, (sql), NULL, &failure))
#define STREAMING() RUN("SET 'execution.runtime-mode' = 'streaming'")
#define BATCH() RUN("SET 'execution.runtime-mode' = 'batch'")

void check_code(silt_code code, silt_code expected, const char *text, const char *file, int line);
silt_reply *query(const char *sql);

/* These close the reply, and lend their text until the next call. */
const char *rendered(silt_reply *reply, silt_text_format format);
const char *rows_of(const char *sql); /* as "+I(a, 1) +I(b, NULL)" */

silt_appender *open_view(const char *name, const char *columns, const char *key,
                         silt_changes_mode mode);
silt_code add(silt_appender *appender, silt_row_kind kind, const char *text, int64_t number);

#include "base/together.h"

#include "base/vec.h"

silt_status silt_run_together(const char *name, size_t count, silt_task_fn *run, void *argument,
                              silt_error *err) {
    if (count < 2) return count ? run(argument, err) : SILT_OK;
    SILT_AUTO(silt_pool) pool = silt_pool_new(name, count);
    SILT_AUTO_VEC SILT_VEC(silt_task *) tasks = {0};
    for (size_t i = 0; i < count; i++) SILT_PUSH(&tasks, silt_pool_submit(pool, run, argument));
    silt_status status = SILT_OK;
    SILT_EACH(task, &tasks) {
        silt_error cause;
        if (silt_task_wait(*task, &cause) != SILT_OK) status = silt_error_copy(err, &cause);
    }
    return status;
}

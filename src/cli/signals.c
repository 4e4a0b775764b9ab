/* Signals, as flags that the commands look at. */
#include <signal.h>
#include <stdatomic.h>

#include "cli/cli.h"

static atomic_bool stop_requested, interrupted, continued;

static void on_stop(int number) {
    /* A terminal that closes may say so twice. */
    if (atomic_exchange(&stop_requested, true) && number != SIGHUP) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void on_interrupt(int number) {
    atomic_store(number == SIGINT ? &interrupted : &continued, true);
}

static void catch_signal(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(number, &action, NULL);
}

void silt_cli_catch_signals(void) {
    catch_signal(SIGINT, on_stop);
    catch_signal(SIGTERM, on_stop);
}

void silt_cli_catch_hangups(void) {
    struct sigaction before;
    sigaction(SIGHUP, NULL, &before);
    if (before.sa_handler != SIG_IGN) catch_signal(SIGHUP, on_stop);
}

bool silt_cli_stop_requested(void) {
    return atomic_load(&stop_requested);
}

void silt_cli_catch_interrupts(void) {
    catch_signal(SIGINT, on_interrupt);
    catch_signal(SIGCONT, on_interrupt);
}

bool silt_cli_interrupted(void) {
    return atomic_load(&interrupted);
}

bool silt_cli_take_interrupt(void) {
    return atomic_exchange(&interrupted, false);
}

bool silt_cli_take_continuation(void) {
    return atomic_exchange(&continued, false);
}

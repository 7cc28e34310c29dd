/* The commands, in the order that help lists them. */
#include "command.h"

extern const cli_command cli_render;
extern const cli_command cli_movie;
extern const cli_command cli_zoomtest;
extern const cli_command cli_view;
extern const cli_command cli_pick;
extern const cli_command cli_info;
extern const cli_command cli_check;
extern const cli_command cli_devices;

// clang-format off
const cli_command *const cli_commands[] = {
    &cli_render,
    &cli_movie,
    &cli_view,
    &cli_pick,
    &cli_info,
    &cli_check,
    &cli_zoomtest,
    &cli_devices,
    nullptr,
};
// clang-format on

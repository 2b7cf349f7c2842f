#ifndef SKYMODEL_VERSION_H
#define SKYMODEL_VERSION_H

/* Of these headers, for #if. */
/* NOLINTBEGIN(modernize-macro-to-enum) */
#define SKYMODEL_VERSION_MAJOR 0
#define SKYMODEL_VERSION_MINOR 1
/* NOLINTEND(modernize-macro-to-enum) */

#endif

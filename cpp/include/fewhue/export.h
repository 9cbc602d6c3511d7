// FEWHUE_API marks what a shared library exports. Its users define FEWHUE_SHARED.
#pragma once

#if !defined(FEWHUE_SHARED)
#define FEWHUE_API
#elif !defined(_WIN32)
#define FEWHUE_API __attribute__((visibility("default")))
#elif defined(FEWHUE_BUILDING)
#define FEWHUE_API __declspec(dllexport)
#else
#define FEWHUE_API __declspec(dllimport)
#endif

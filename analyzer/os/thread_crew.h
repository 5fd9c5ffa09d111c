/* A Crew on every core. Its threads start only once there has been work enough to repay them. */
#pragma once

#include "dissect/base/crew.h"

Crew thread_crew_new();
void thread_crew_free(Crew crew);

#pragma once

#include <wavescale/load/tile_goal.hpp>

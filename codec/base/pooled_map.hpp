#pragma once

#include <map>

#include <wavescale/base/pool.hpp>

namespace wavescale {

template <typename Key, typename Value>
using PooledMap = std::map<Key, Value, std::less<>, PoolAllocator<std::pair<const Key, Value>>>;

}  // namespace wavescale

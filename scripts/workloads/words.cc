// SPDX-License-Identifier: GPL-2.0
// Templates, inlined functions, a lambda and a thread.
#include <algorithm>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace words {
template <typename Map> [[gnu::noinline]] void count(Map &seen)
{
	for (unsigned i = 0; i < 300000; i++)
		seen[std::to_string(i * 2654435761U % 5000)]++;
}

[[gnu::noinline]] int rank()
{
	std::map<std::string, int> seen;

	count(seen);
	std::vector<std::pair<std::string, int>> all(seen.begin(), seen.end());
	std::sort(all.begin(), all.end(), [](auto &a, auto &b) { return a.second > b.second; });
	return all[0].second;
}
}

int main()
{
	std::thread other(words::rank);
	int most = words::rank();

	other.join();
	return !most;
}
